/**
 * The adaptive limit: how many calls of each method may run at once. Not API: anything here may change in any release.
 *
 * <p>{@code docs/design.md} gives its invariants and reasons. These are its words:
 *
 * <ul>
 *   <li>A method's <em>baseline</em> is how long its calls take when they do not queue. They are <em>slowed</em> if they take
 *       half as long again.
 *   <li>Its <em>useful</em> slots would serve as many calls as now, if none queued: those that run, times the baseline, over
 *       their time. At a bottleneck that is the bottleneck's size, and one slot more is the method's <em>knee</em>.
 *   <li>The <em>tolerance</em> is how long calls may queue at a bottleneck with no harm to them or to more important calls.
 *       It is 0 while calls are being refused, in a suspected flood, with fair shares, and for a method that computes.
 *   <li>A method is <em>full</em> when it has no slot free. That alone refuses nothing, since calls that can wait no longer
 *       start past the limit. Refusals take a bottleneck that is <em>proven</em>, a flood that is <em>suspect</em>, a saturated
 *       CPU, or a call that could not end in time anyway.
 * </ul>
 *
 * <p>The limit is the useful slots times (baseline + tolerance) / baseline, and at least twice the useful slots plus a margin.
 *
 * <p>The pool sees an {@code AdaptiveLimit}, and an {@code Allowance} for each method, which enforces. A {@code Tuner} sizes
 * each. It takes the method's timed calls from a {@code RunLog} and sums them up in {@code Round}s. If those are slowed while the
 * method is full, it runs a {@code Trial}, which ends with a proven bottleneck or a new baseline. Its {@code FloodWatch} covers
 * the time until then. All methods share the {@code Stakes} of each priority, and those that compute share a {@code CoreLimit}.
 */
@NullMarked
package io.github.rpcresources.slots.internal.limit;

import org.jspecify.annotations.NullMarked;
