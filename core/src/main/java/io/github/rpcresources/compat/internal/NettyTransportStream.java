package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.invoke;
import static io.github.rpcresources.compat.internal.Reflection.set;
import static java.util.Objects.requireNonNull;

import io.grpc.Status;
import io.grpc.internal.AbstractClientStream;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.MessageFramer;
import io.grpc.internal.ServerStream;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** A Netty stream that still has its stock framer, and the way to its two halves. */
final class NettyTransportStream implements TransportStream {
    private final BatchingMembers members;
    private final boolean reportsUncompressedSize;
    private final AbstractStream stream;
    private final AbstractStream.TransportState state;
    private final Object readyLock;
    private final Executor eventLoop;

    NettyTransportStream(
            BatchingMembers members,
            boolean reportsUncompressedSize,
            AbstractStream stream,
            AbstractStream.TransportState state,
            Executor eventLoop) {
        this.members = members;
        this.reportsUncompressedSize = reportsUncompressedSize;
        this.stream = stream;
        this.state = state;
        this.readyLock = get(members.stateReadyLock, state);
        this.eventLoop = eventLoop;
    }

    @Override
    public Executor eventLoop() {
        return eventLoop;
    }

    @Override
    public int queuedBytes() {
        synchronized (readyLock) {
            return (int) get(members.stateQueuedBytes, state);
        }
    }

    @Override
    public boolean isGone() {
        synchronized (readyLock) {
            return (boolean) get(members.stateGone, state);
        }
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
        if (stream instanceof AbstractClientStream client) {
            client.cancel(status);
        } else {
            ((ServerStream) stream).cancel(status);
        }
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
