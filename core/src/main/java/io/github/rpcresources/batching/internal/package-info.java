/**
 * Makes a stream of small messages cheaper, and changes nothing that the app or its peer can see.
 *
 * <p>Stock grpc-java wakes another thread for each message: the event loop to write it, and the app's executor to read
 * it. That costs more than a small message does. So an {@code Outbox} collects the messages that are sent while the event
 * loop is busy, and writes them in one buffer. An {@code Inbox} reads messages ahead of the app, and one wake-up then
 * delivers many, which is called a drain. A {@code BatchedStream} joins the two, and one {@code MemoryBudget} bounds what
 * all streams hold. A message that does not fit, such as a large or a compressed one, goes the stock way, in order.
 *
 * <p>Both stand in for parts of the transport's stream, below grpc-java's call layer, so that contexts, deadlines, retries
 * and errors work as they always do. They see that stream only as a {@code TransportStream}.
 *
 * <p>An interceptor could not do the same without imitating all of that, and held statuses and size errors too.
 *
 * <h2>Calls</h2>
 *
 * <p>The {@code BatchingExecutor} saves wake-ups for whole calls. A work-stealing pool does that too, but it has only as
 * many threads as cores, so a few handlers that block stop the server. Ours keeps the default executor's guarantee that
 * no task waits for another to end. It needs no timer for that, and makes no guess about blocking. Tasks that block get
 * their threads one after another, each from the one before.
 *
 * <ul>
 *   <li>A worker is marked as coming before the pool is asked for it. The woken thread often takes the waker's core, so a
 *       mark that is set afterwards comes too late, and wake-ups double.
 *   <li>A worker does not yield its core before it joins in or leaves. That was measured to gain nothing.
 *   <li>An app's own executor is never wrapped. It may copy its submitter's context to the task, and tasks that shared a
 *       run would then share that context.
 * </ul>
 */
@NullMarked
package io.github.rpcresources.batching.internal;

import org.jspecify.annotations.NullMarked;
