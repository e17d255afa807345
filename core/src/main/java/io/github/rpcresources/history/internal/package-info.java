/**
 * The one series of totals, which the history shows and the rules of advice read.
 *
 * <p>The parts only count. A {@link io.github.rpcresources.history.internal.Recorder} reads their counters for the
 * sampler, and appends an entry that says how much each has grown. Adding entries up gives the growth over any stretch,
 * such as the last minute, and {@link io.github.rpcresources.history.internal.DefaultHistory} shows them one by one.
 *
 * <p>Most totals are read every five seconds, for a <em>point</em> of the history. A few are read every second, because a
 * rule counts seconds, and at each change of settings, because a rule must not blame a new limit for the old one.
 *
 * <p>Entries hold growth, and not the totals themselves, since that lets them be small: it fits a float, a subject that
 * did nothing needs no room, and after a minute an entry can drop all that the history does not show.
 */
@NullMarked
package io.github.rpcresources.history.internal;

import org.jspecify.annotations.NullMarked;
