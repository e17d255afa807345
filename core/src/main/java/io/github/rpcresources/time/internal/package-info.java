/**
 * Accounts for the time of calls, from their arrival to their close. Not API: anything here may change in any release.
 *
 * <p>Some of that time is <em>measured</em>. Each call's {@code CallTime} knows how long the call has lasted, how much of that
 * the garbage collector paused it, and the waits that our own code is told of: for a thread, a slot or an outgoing call. The
 * call's account adds its CPU. All this is posted to the {@code OperationTime} of its method, route or job when the call
 * ends, and every second while it is open, so a call that never ends still shows.
 *
 * <p>The rest is <em>sampled</em>. In each round the sampler looks at the threads of a few open calls, and {@code ThreadCauses}
 * says what each is waiting for. Samples never add time. They only decide how {@code TimeSplit} divides what the
 * measurements leave over.
 *
 * <p>Once a second a {@code Trend} compares an operation with its own past, for advice.
 *
 * <h2>Why it works this way</h2>
 *
 * <ul>
 *   <li>Since samples only divide what was measured, their errors cannot make a method look slower than it is.
 *   <li>Each operation's calls are sampled apart. Ten thousand idle streams would otherwise take every sample.
 *   <li>A thread's state and blocker are read in every round, but its stack only now and then. On Java 17 a stack pauses
 *       the JVM, for 0.1 ms among a hundred threads and for over 1 ms among ten thousand. So among over 2,000 threads,
 *       a stack that explains a wait is never taken again. Quick calls that only compute never need one.
 *   <li>Among very many open calls, the old ones take turns at being posted. Posting ten thousand each second took over
 *       1% of a core.
 *   <li>Slowness and queues must hold for eight seconds in ten. A burst makes most of a minute's calls slow, and yet is
 *       over in a second. Its queue still keeps the verdict from being good.
 *   <li>What is usual is not learnt while a method is slow, or the finding would go away in the middle of the incident.
 * </ul>
 */
@NullMarked
package io.github.rpcresources.time.internal;

import org.jspecify.annotations.NullMarked;
