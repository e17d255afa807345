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
 */
@NullMarked
package io.github.rpcresources.batching.internal;

import org.jspecify.annotations.NullMarked;
