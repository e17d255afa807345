/**
 * Makes the parts and joins them, starting at {@code Engine}. Not API: anything here may change in any release.
 *
 * <h2>Which thread does what</h2>
 *
 * <ul>
 *   <li>An event loop fills inboxes, flushes outboxes, and returns the slot of a stream that has closed. It must not wait
 *       for a lock under which the app's code runs.
 *   <li>The gRPC executor runs callbacks, admission, drains and the calls that waited. It may be grpc-java's, the app's or
 *       ours. A slot must be able to go back without it.
 *   <li>{@code rpc-resources-timer} ends waits, times calls out, wakes throttled tasks and begins exchanges with the store
 *       of caps. It also looks for blocked tasks, idle requests and expired overrides. It must not block, or run the app's
 *       code.
 *   <li>{@code rpc-resources-pool} does whatever may block or runs the app's code. Refusals and {@code runAsync} work take at
 *       most 64 threads each.
 *   <li>{@code rpc-resources-handover} submits a call that waited to the app's executor, or wakes its virtual thread. It must
 *       never hold a thread-local, which that executor might copy.
 *   <li>{@code rpc-resources-sampler} keeps the figures current, and ticks limits, memory and the series of totals. Calls and
 *       tasks must be able to make progress without it.
 *   <li>The executor's workers run tasks.
 *   <li>Whoever reads the endpoint adds up counters, and computes percentiles and advice. That must not hold up a call.
 * </ul>
 *
 * <p>All our threads are daemons, survive an {@code Error}, and end when {@code RpcResources} closes. The batching executor's
 * threads end once they are idle instead, since a server may outlive it. Only the sampler exists before it is needed. The
 * timer and the pool are not the JDK's, because those fail {@code FullHeapTest}.
 *
 * <h2>Lock order</h2>
 *
 * <p>A thread takes the locks of one entry in the order given. Outcomes are collected under a lock and announced after it.
 * So the app's code runs under none of these but the gate's, which belongs to one call.
 *
 * <ul>
 *   <li>A call: {@code AdmissionGate}, then the locks of slots or of batching.
 *   <li>CPU: {@code ThreadPools}, {@code PlatformAccountStack}, then an unbound {@code ActiveCall}.
 *   <li>Time: {@code OpenCalls} or {@code RunningCalls}, an unbound {@code ActiveCall}, then its {@code CallTime}.
 *   <li>Settings: {@code DefaultLiveSettings}, {@code PropertiesInForce}, {@code SettingsInForce}, {@code Recorder}, then any
 *       part's lock.
 *   <li>Slots: {@code QueueController}, then a {@code ThreadQueue} or the timer's. A method limit's slot is taken before the
 *       pool's.
 *   <li>The executor: {@code ConditionalMeters}, {@code SchedulingPolicy.lock}, then the timer's.
 *   <li>Caps: {@code CapRegistry}, {@code CallerCaps}, then a {@code CapBalance} or the timer's. CPU is charged to a {@code
 *       CapBalance} under any lock.
 *   <li>Streams: {@code MemoryLimit} or {@code Backlogs}, a {@code Backlog}, then grpc-java's ready lock. A stream is ended
 *       under none.
 *   <li>Batching: {@code Outbox}, {@code SendAllowance}, then grpc-java's ready lock or a {@code MemoryBudget.Reservation}.
 * </ul>
 *
 * <p>Apart from the order above, the monitors of {@code DelayedListener}, {@code ActiveCall}, {@code Trend} and {@code Inbox}
 * are never held while another is taken.
 */
@NullMarked
package io.github.rpcresources.internal;

import org.jspecify.annotations.NullMarked;
