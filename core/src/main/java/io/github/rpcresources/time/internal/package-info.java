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
 */
@NullMarked
package io.github.rpcresources.time.internal;

import org.jspecify.annotations.NullMarked;
