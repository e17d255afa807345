package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.invoke;
import static io.github.rpcresources.compat.internal.Reflection.set;
import static java.util.Objects.requireNonNull;

import io.grpc.Status;
import io.grpc.internal.AbstractClientStream;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.MessageFramer;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** A Netty stream that still has its stock framer, and the way to its two halves. */
final class NettyTransportStream implements TransportStream {
    private final BatchingMembers members;
    private final boolean reportsUncompressedSize;
    private final AbstractStream stream;
    private final AbstractStream.TransportState state;
    private final SendQueue queue;
    private final Object readyLock;
    private final Executor eventLoop;

    NettyTransportStream(
            BatchingMembers members, boolean reportsUncompressedSize, AbstractStream stream, Executor eventLoop) {
        this.members = members;
        this.reportsUncompressedSize = reportsUncompressedSize;
        this.stream = stream;
        this.state = members.calls.stateOf(stream);
        this.queue = new SendQueue(members.queues, stream);
        this.readyLock = get(members.queues.readyLock, state);
        this.eventLoop = eventLoop;
    }

    @Override
    public Executor eventLoop() {
        return eventLoop;
    }

    @Override
    public int queuedBytes() {
        return (int) Math.min(queue.bytes(), Integer.MAX_VALUE);
    }

    @Override
    public boolean isGone() {
        return queue.isGone();
    }

    @Override
    public boolean moveReadyThreshold(int from, int to) {
        synchronized (readyLock) {
            boolean moves = (int) get(members.stateReadyThreshold, state) == from && queuedBytes() < from;
            if (moves) {
                set(members.stateReadyThreshold, state, to);
            }
            return moves;
        }
    }

    @Override
    public void cancel(Status status) {
        queue.cancel(status);
    }

    @Override
    public <W extends Writer> W writeThrough(Function<Sink, W> newWriter) {
        var stock = (MessageFramer) requireNonNull(invoke(members.streamFramer, stream));
        var framer = new OutboxFramer<>(members, stock, newWriter);
        VarHandle.releaseFence();
        set(stream instanceof AbstractClientStream ? members.clientFramer : members.serverFramer, stream, framer);
        return framer.writer();
    }

    @Override
    public <R extends Reader> R readInto(Function<Inbound, R> newReader) {
        var deframer = new InboxDeframer<>(members, reportsUncompressedSize, state, eventLoop, newReader);
        deframer.takeOverShortly();
        return deframer.reader();
    }
}
