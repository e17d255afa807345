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
 * of a stream's cheap sends. The design page of the manual has what each such shortcut saves.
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
 */
@NullMarked
package io.github.rpcresources.cpu.internal;

import org.jspecify.annotations.NullMarked;
