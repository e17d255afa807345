package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.batching.internal.Reflection.get;
import static io.github.rpcresources.batching.internal.Reflection.set;

import io.grpc.internal.AbstractStream;
import io.grpc.internal.MessageDeframer;
import io.grpc.internal.MessageFramer;
import io.grpc.internal.StatsTraceContext;
import io.grpc.internal.WritableBuffer;
import io.grpc.internal.WritableBufferAllocator;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/** The sending half of a Netty stream, and the way to its receiving half. */
final class NettyWire implements Wire {
    private final GrpcMembers members;
    private final boolean reportsUncompressedSize;
    private final MessageFramer framer;
    private final AbstractStream.TransportState state;
    private final Executor eventLoop;

    NettyWire(
            GrpcMembers members,
            boolean reportsUncompressedSize,
            MessageFramer framer,
            AbstractStream.TransportState state,
            Executor eventLoop) {
        this.members = members;
        this.reportsUncompressedSize = reportsUncompressedSize;
        this.framer = framer;
        this.state = state;
        this.eventLoop = eventLoop;
    }

    @Override
    public Executor eventLoop() {
        return eventLoop;
    }

    @Override
    public int outboundSizeLimit() {
        int limit = (int) get(members.framerLimit, framer);
        return limit < 0 ? Integer.MAX_VALUE : limit;
    }

    @Override
    public void write(byte[] frames, int from, int to) {
        writeFrames(members, framer, frames, from, to);
    }

    static void writeFrames(GrpcMembers members, MessageFramer framer, byte[] frames, int from, int to) {
        if (framer.isClosed()) {
            return;
        }
        framer.flush();
        var tracers = (StatsTraceContext) get(members.framerTracers, framer);
        int last = (int) get(members.framerSequence, framer);
        int sequence = last;
        for (int at = from, length; at < to; at += Frames.PREFIX_BYTES + length) {
            length = Frames.bodyLength(frames, at);
            tracers.outboundMessage(++sequence);
            tracers.outboundUncompressedSize(length);
            tracers.outboundWireSize(length);
            tracers.outboundMessageSent(sequence, length, length);
        }
        if (sequence != last) {
            set(members.framerSequence, framer, sequence);
            WritableBuffer buffer =
                    ((WritableBufferAllocator) get(members.framerAllocator, framer)).allocate(to - from);
            buffer.write(frames, from, to - from);
            ((MessageFramer.Sink) get(members.framerSink, framer)).deliverFrame(buffer, false, true, sequence - last);
        }
    }

    @Override
    public void readInto(Function<Source, Inbox> inbox) {
        runGuarded(() -> {
            if (get(members.stateDeframer, state) instanceof MessageDeframer stock
                    && !(stock instanceof InboxDeframer)
                    && !stock.isClosed()) {
                new InboxDeframer(members, reportsUncompressedSize, state, this::runGuarded, stock, inbox).takeOver();
            }
        });
    }

    /** Runs a task later on the event loop, where a throw fails the stream as it does in the stock deframer. */
    private void runGuarded(Runnable task) {
        try {
            eventLoop.execute(() -> {
                try {
                    task.run();
                } catch (Throwable t) {
                    state.deframeFailed(t);
                }
            });
        } catch (RejectedExecutionException loopHasShutDown) {
            // Its streams have been closed, so there is nobody left to read for.
        }
    }
}
