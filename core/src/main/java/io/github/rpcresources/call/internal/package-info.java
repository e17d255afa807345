/**
 * A call's way through the server, the same for every transport.
 *
 * <p>An adapter begins an {@code ActiveCall} when its transport first sees a call. From then on, whatever a thread uses
 * between {@code enter} and {@code exit} is billed to it. The call is <em>bound</em> to its operation, a method or a route,
 * once that is known: an RPC when it reaches our interceptor, and an HTTP request when Spring has chosen its handler. Until
 * then it keeps its own figures, and it passes them on as it is bound. An operation has a {@code Plan}, which says how its calls
 * are treated, and {@code OperationStats}, which add them up.
 *
 * <p>All that can happen to a call is one int in its {@code CallLife}: whether it has a slot, how many callbacks are running,
 * who has ended it, and whether it is over. Transports, timers and the app report events from any thread, in any order and
 * more than once. {@code CallState} turns each into the next state, and the thread whose compare-and-set wins does what
 * follows, such as giving the slot back. So nothing is done twice, and no lock is needed.
 *
 * <p>{@code OpenCalls} has every call from its beginning until it finishes. From there {@code CallSampler} sees what calls are
 * waiting for, and {@code RunningCalls} lists the costliest and the oldest.
 *
 * <p>A slot is held in one of two ways. An RPC's follows its callbacks, as a {@code SlotUse} says. Other transports take and
 * release theirs by hand, through a {@code DefaultAdmission}.
 *
 * <p>A unary call returns its slot once it is closed and no callback is running. A stream returns it after its first
 * callback. With {@code until-closed}, either kind also waits for the app's close.
 */
@NullMarked
package io.github.rpcresources.call.internal;

import org.jspecify.annotations.NullMarked;
