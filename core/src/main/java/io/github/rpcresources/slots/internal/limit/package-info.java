/**
 * Decides how many slots a pool has. Not API: anything here may change in any release.
 *
 * <p>The pool sees only a {@code Limit}. A fixed limit is a number. The rest of this package is the adaptive limit, which
 * finds the number by watching calls end.
 *
 * <h2>The idea</h2>
 *
 * <p>A server has a bottleneck when more calls at once only slow each other down, as they do on a full CPU or behind a
 * connection pool. Holding the surplus back then costs no throughput. But calls are just as slow when a service that they
 * call has become slow, and a limit would then refuse calls that could have been served. Run times alone cannot tell the
 * two apart. So the limit refuses nothing until it has proof, and its usual proof is an experiment: it lets fewer calls
 * run at once, and looks whether they get faster.
 *
 * <h2>How it works</h2>
 *
 * <ol>
 *   <li><b>Measure.</b> Each call that ends goes into a {@code SampleWindow}, and into the {@code MethodTimes} of its
 *       method, which knows how long the method takes when nothing is congested. A {@code WindowSummary} adds the window
 *       up. Its main figure is the <em>slowdown</em>: how many times as long as expected the calls took.
 *   <li><b>Interpret.</b> {@code Evidence} answers questions about those figures, helped by {@code CpuGauge},
 *       {@code Backlog} and {@code Surge}. The methods that are slowed are the {@code Suspects}, and the others are
 *       <em>bystanders</em>. Only suspects are limited, so that a flood of one method leaves the others their slots.
 *   <li><b>Decide.</b> {@code LimitSearch} is the state machine, and the place to start reading. While no bottleneck is
 *       known, it uses the {@code OpenLimit}, which may delay a call briefly but keeps rising. When calls are slowed it
 *       runs a {@code Trial}, which is the experiment. If that succeeds, it keeps just enough slots to fill the bottleneck.
 *   <li><b>Publish.</b> The result goes into the {@code LimitInForce}, with a {@code Reason} for the operator.
 * </ol>
 *
 * <h2>Threads</h2>
 *
 * <p>The monitor of the {@code AdaptiveLimit} guards everything here. There is no thread: a decision is made every few
 * milliseconds, by whichever thread reports a call or the time. What the pool reads for an arriving call is volatile, so
 * reading the limit never waits for a decision.
 */
@NullMarked
package io.github.rpcresources.slots.internal.limit;

import org.jspecify.annotations.NullMarked;
