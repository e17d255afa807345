/**
 * Counts what streams have written and not yet sent, and keeps that within bounds. It knows nothing of gRPC.
 *
 * <p>Each stream has a {@link io.github.rpcresources.streams.internal.Backlog}. A write only adds to two of its fields. The
 * transport's queue is read by the sampler and, with backpressure, by the sender after every few kilobytes. A sender that is too far
 * ahead is <em>held</em>: it waits for its reader. One that cannot be held goes on, until the {@link
 * io.github.rpcresources.streams.internal.MemoryLimit} ends its stream.
 *
 * <p>A send does not read the transport's queue each time, because that queue is behind a lock which the event loop takes too.
 */
@NullMarked
package io.github.rpcresources.streams.internal;

import org.jspecify.annotations.NullMarked;
