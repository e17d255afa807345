/**
 * Finds out what the process's CPU and allocation are spent on. Not API: anything here may change in any release.
 *
 * <h2>Accounts</h2>
 *
 * <p>An {@code Account} is something that work is billed to, and the {@code Ledger} has them all. A call has a {@code
 * CallAccount}, which passes its charges on to its operation's {@code OperationAccount} and to its {@code CallerAccount}. A
 * named scope, the tasks and the event loops each have a plain {@code TotalsAccount}. Who pays is not always whom the
 * work is for: a scope inside a call pays, but the call is still the {@code Origin}, which gives the work its priority
 * and may stop it.
 *
 * <h2>Threads bill themselves</h2>
 *
 * <p>Each thread has an {@code AccountStack}. It enters an account before it runs somebody's code, and exits afterwards.
 * The time between two such changes is a <em>segment</em>, and goes to the account on top, so nothing is billed twice.
 * What a segment cost comes from the thread's own CPU clock and allocation counter. That is why a method that sleeps
 * costs nothing, and why no lock is shared.
 *
 * <p>Reading the CPU clock is a system call, which costs as much as all else that is done for a call. So {@code
 * ThreadClock} times short segments by the wall clock and settles up later, and {@code SendAccounting} measures only some
 * of a stream's cheap sends.
 *
 * <h2>What the shortcuts save</h2>
 *
 * <p>These figures are from the {@code overhead} benchmark, with each shortcut on and off in alternating rounds. On that
 * machine the CPU clock takes 1.3 microseconds to read, and a unary call has about five callbacks.
 *
 * <ul>
 *   <li>Timing short segments by the wall clock saves 10 microseconds a unary call, and 1.3 a message received. Where the
 *       CPU clock moves in coarse steps, as on Windows, totals still follow it, but the cost of one call means nothing.
 *   <li>Assuming the usual cost of waking up saves 1.8 microseconds a unary call, after gaps of 1 ms. It is only assumed
 *       for a method whose calls are frequent and brief, and one long call of such a method can be off by it. When it was
 *       assumed for every method, one that also sleeps was billed 28% too little on a simulated clock.
 *   <li>Measuring one send in 32 saves 150 ns a message.
 *   <li>Making one segment of a message's parse and its callback saves 81 ns a message.
 *   <li>Leaving the short pause between two callbacks on the call's account saves 17 ns a message, and about 100 ns a
 *       unary call. In that pause grpc-java is fetching the next message.
 * </ul>
 *
 * <p>An open call passes its charges on in steps, so its method's figures lag it by under 10 microseconds of CPU. They are
 * complete when the call ends.
 *
 * <h2>The sampler does the rest</h2>
 *
 * <p>A thread that spins for a minute ends no segment, so {@code PlatformThreadSampler} reads its clock from outside and
 * bills it in advance. A virtual thread has no clock, so {@code VirtualThreadSampler} looks at which one each carrier is
 * running, and bills an estimate. {@code AccountStacks} is where both find the threads.
 *
 * <p>What no account has paid for still gets a name. {@code EventLoopAccounting} shares the transport's CPU out by each
 * method's traffic, and {@code ThreadPools} lists the remainder by the pool of the thread that used it. Work that could
 * be neither measured nor estimated counts as unmeasured, never as zero.
 *
 * <h2>Choices that are easy to undo by mistake</h2>
 *
 * <ul>
 *   <li>CPU is not sampled on platform threads. Sampling which method is current would bill a method that sleeps.
 *   <li>A job is an account, and no origin. As an origin it would hide the priority of the task that it runs in.
 *   <li>A profile's {@code OwnerLog} is kept on the heap. As Flight Recorder events, its entries would flood the app's own
 *       recordings too.
 * </ul>
 */
@NullMarked
package io.github.rpcresources.cpu.internal;

import org.jspecify.annotations.NullMarked;
