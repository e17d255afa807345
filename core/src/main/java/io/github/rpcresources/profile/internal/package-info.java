/**
 * Takes a CPU profile on request, and says for each stack which method, route, task group, scope or thread pool it was
 * working for. Not API: anything here may change in any release.
 *
 * <p>The JDK's Flight Recorder samples stacks, but knows only threads, and one thread serves many methods in turn. So two
 * records are made side by side, and joined afterwards:
 *
 * <ol>
 *   <li>A {@code StackRecording} holds the samples: a thread, a moment and a stack.
 *   <li>The ledger fills an {@code OwnerLog}: whom each thread was working for, and until when. That is the <em>owner</em>.
 *   <li>{@code StackTally} looks up each sample's owner by thread and moment, and counts equal stacks into a {@code Profile}.
 * </ol>
 *
 * <p>{@code Profiler} runs these steps on the thread that asks. There is no lock: one flag refuses a second profile while
 * one is being taken. Between profiles nothing is recorded.
 *
 * <p>A wall profile needs neither record. {@code WallSampler} picks open calls, and takes the stacks of their threads itself.
 *
 * <p>Much of the code is there for one reason: the Flight Recorder ends the whole JVM if it cannot open or write one of its
 * files. {@code RecorderNeeds} therefore checks for disk space and file descriptors before and during a profile, and
 * {@code RecordingSpace} takes the disk space beforehand.
 */
@NullMarked
package io.github.rpcresources.profile.internal;

import org.jspecify.annotations.NullMarked;
