/**
 * The adaptive limit: how many calls of each method may run at once. Not API: anything here may change in any release.
 *
 * <h2>What it aims at</h2>
 *
 * <ol>
 *   <li>Among calls of one priority, with fair shares off, it serves as many in time as a server with no limit. That holds
 *       in total, and for each method that does not share the bottleneck. <em>In time</em> is within the deadline, and at
 *       most the max wait later than the call's own work takes.
 *   <li>A queue that is stable, and within the max wait and its deadlines, is not shed.
 *   <li>Critical calls are served whenever they alone would fit.
 *   <li>What it has learnt wrongly, it unlearns in seconds.
 * </ol>
 *
 * <h2>Its words</h2>
 *
 *
 * <ul>
 *   <li>A method's <em>baseline</em> is how long its calls take when they do not queue. They are <em>slowed</em> if they take
 *       half as long again.
 *   <li>Its <em>useful</em> slots would serve as many calls as now, if none queued: those that run, times the baseline, over
 *       their time. At a bottleneck that is the bottleneck's size, and one slot more is the method's <em>knee</em>.
 *   <li>The <em>tolerance</em> is how long calls may queue at a bottleneck with no harm to them or to more important calls.
 *       It is 0 while calls are being refused, in a suspected flood and with fair shares. It is also 0 for a method that
 *       computes, since a queue for the CPU starves the event loop too.
 *   <li>A method is <em>full</em> when it has no slot free. That alone refuses nothing, since calls that can wait no longer
 *       start past the limit. Refusals take a bottleneck that is <em>proven</em>, a flood that is <em>suspect</em>, a saturated
 *       CPU, or a call that could not end in time anyway.
 * </ul>
 *
 * <h2>How it decides</h2>
 *
 * <p>Each method has its own limit, so one that shares nothing with the others loses nothing.
 *
 * <pre>
 * limit = max(2 * useful + margin, useful * (baseline + tolerance) / baseline)
 * </pre>
 *
 * <p>Slow calls alone prove nothing, since a downstream may simply have become slower. So when a method is full and its
 * calls are slowed, a <em>trial</em> changes how many run at once:
 *
 * <ul>
 *   <li>Usually it runs twice as many.
 *   <li>It runs half the useful slots if more important calls are slowed too, or if a flood is suspected.
 *   <li>It does the same at a proven bottleneck, to correct a baseline that is wrong in either direction. That happens
 *       every few seconds while calls are refused or priorities matter, and at once if throughput falls by 40%.
 * </ul>
 *
 * <p>If calls are a quarter faster with fewer at once, the bottleneck is proven. If not, their time is the new baseline.
 *
 * <p>A trial takes a few run times, and a flood may not leave that long. So a method may also refuse once a flood is
 * suspected. That takes more important calls that wait for something, or else fair shares. It also takes either a surge
 * of calls that slow down, or calls that fill the CPU.
 *
 * <p>Methods also meet at bottlenecks that no limit knows of. So a slowed method stands back to its useful slots while a call
 * with a better claim waits, or while another method is being cut. Critical calls count only against each other.
 *
 * <h2>Its classes</h2>
 *
 * <p>The pool sees an {@code AdaptiveLimit}, and an {@code Allowance} for each method, which enforces. A {@code Tuner} sizes
 * each. It takes the method's timed calls from a {@code RunLog} and sums them up in {@code Round}s. If those are slowed while the
 * method is full, it runs a {@code Trial}, which ends with a proven bottleneck or a new baseline. Its {@code FloodWatch} covers
 * the time until then. All methods share the {@code Stakes} of each priority, and those that compute share a {@code CoreLimit}.
 *
 * <h2>How it is checked</h2>
 *
 * <p>{@code AdaptiveLimitInvariantsTest} draws a thousand scenarios from a seeded generator. Each has its own methods,
 * resources, cores, executors, deadlines and clients, and a flood, a burst, a slowdown, a hang or a pause. It runs for 22
 * simulated seconds against the real pool, with the limit and without. Each rule above is there because a test or some
 * scenario fails without it. {@code SimulatedServerAgreementTest} checks the simulator against real servers.
 *
 * <p>The four aims are sometimes missed. These counts are for the thousand scenarios on which the limit was tuned, and then
 * for another thousand:
 *
 * <ol>
 *   <li>It served over 2% fewer calls in 4 and in 3, by at most 3.5% and 12%. A cold start holds calls back for up to
 *       100 ms, cuts leave the bottleneck idle, or a backlog is shed that a server with no limit would work off.
 *   <li>It shed a stable queue in 0 and in 2, during a spike that a server with no limit just gets through.
 *   <li>It served under 99% of critical calls in 22 and in 18. A flood meets a cold start, or a slowdown or a burst fills a
 *       resource before there is evidence. Calls that run are never stopped.
 *   <li>It still refused calls after 7 s in 5 and in 6. Mostly the backlog is still there, as it is with no limit. Or
 *       cuts keep shedding clients that call again at once.
 * </ol>
 *
 * <p>No scenario has a second flood. A critical method may leave one flood with its slowed time as its baseline. If it has no calls
 * before the next, it seems unharmed at the onset, and may lose some.
 */
@NullMarked
package io.github.rpcresources.slots.internal.limit;

import org.jspecify.annotations.NullMarked;
