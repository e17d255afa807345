package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.set;

import io.grpc.Codec;
import io.grpc.Decompressor;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.CompositeReadableBuffer;
import io.grpc.internal.LongCounter;
import io.grpc.internal.MessageDeframer;
import io.grpc.internal.ReadableBuffer;
import io.grpc.internal.ReadableBuffers;
import io.grpc.internal.StatsTraceContext;
import io.grpc.internal.StreamListener;
import io.grpc.internal.ThreadOptimizedDeframer;
import io.grpc.internal.TransportTracer;
import java.io.InputStream;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a stream's deframer. Being "thread-optimized" makes requests reach it with no change of thread. It
 * extends the stock class only to inherit one unused method, whose parameter type cannot be named from here.
 */
final class InboxDeframer<R extends TransportStream.Reader> extends MessageDeframer
        implements ThreadOptimizedDeframer, TransportStream.Inbound {
    private final BatchingMembers members;
    private final boolean reportsUncompressedSize;
    private final AbstractStream.TransportState state;
    private final Executor eventLoop;
    private final MessageDeframer stock;
    private final FrameTracers tracers;
    private final CompositeReadableBuffer unread = new CompositeReadableBuffer();
    private final R reader;
    private int sizeLimit;

    /** Whether reading has failed. The stream hears of that a moment later, and nothing more is read meanwhile. */
    private boolean failed;

    InboxDeframer(
            BatchingMembers members,
            boolean reportsUncompressedSize,
            AbstractStream.TransportState state,
            Executor eventLoop,
            Function<TransportStream.Inbound, R> newReader) {
        super(state, Codec.Identity.NONE, 0, StatsTraceContext.NOOP, (TransportTracer)
                get(members.deframerChannelz, get(members.stateStockDeframer, state)));
        this.members = members;
        this.reportsUncompressedSize = reportsUncompressedSize;
        this.state = state;
        this.eventLoop = eventLoop;
        this.stock = (MessageDeframer) get(members.stateStockDeframer, state);
        this.tracers = new FrameTracers(members, state.getStatsTraceContext());
        this.reader = newReader.apply(this);
    }

    R reader() {
        return reader;
    }

    void takeOverShortly() {
        execute(() -> {
            if (get(members.stateDeframer, state) == stock && !stock.isClosed()) {
                takeOver();
            }
        });
    }

    private void takeOver() {
        sizeLimit = (int) get(members.deframerLimit, stock);
        // With demand, the stock deframer may be part of the way through a message, so it keeps that one.
        long demand = (long) get(members.deframerDemand, stock);
        boolean ending = (boolean) get(members.deframerEnding, stock);
        set(members.deframerDemand, stock, Math.min(demand, 1));
        set(members.deframerEnding, stock, false);
        reclaimBytes();
        reader.request(Math.max(demand - 1, 0));
        VarHandle.releaseFence();
        set(members.stateDeframer, state, this);
        if (ending) {
            reader.endOfStream();
        } else {
            reader.pump();
        }
    }

    private void reclaimBytes() {
        if (!stock.isClosed()
                && get(members.deframerBytes, stock) instanceof ReadableBuffer rest
                && rest.readableBytes() > 0) {
            unread.addBuffer(rest.readBytes(rest.readableBytes()));
        }
    }

    @Override
    public void deframe(ReadableBuffer data) {
        if (failed || stock.isClosed() || data.readableBytes() == 0) {
            data.close();
            return;
        }
        runGuarded(() -> {
            if (isStockBusy()) {
                stock.deframe(data);
                reclaimBytes();
            } else {
                unread.addBuffer(data);
            }
            reader.pump();
        });
    }

    @Override
    public void request(int count) {
        if (count > 0) {
            reader.request(count);
        } else {
            execute(() -> stock.request(count));
        }
    }

    @Override
    public void closeWhenComplete() {
        runGuarded(reader::endOfStream);
    }

    @Override
    public void close() {
        reader.close();
    }

    @Override
    public void finishShortly() {
        later(this::finish);
    }

    @Override
    public void finish() {
        unread.close();
        stock.close();
    }

    @Override
    public void setMaxInboundMessageSize(int bytes) {
        stock.setMaxInboundMessageSize(bytes);
        sizeLimit = bytes;
    }

    @Override
    public void setDecompressor(Decompressor decompressor) {
        stock.setDecompressor(decompressor);
    }

    @Override
    public void execute(Runnable task) {
        later(() -> runGuarded(task));
    }

    private void runGuarded(Runnable task) {
        try {
            if (!failed) {
                task.run();
            }
        } catch (Throwable t) {
            failed = true;
            reader.beforeFailure();
            // A reset drops the writes that are queued, so the flush that they have asked of the loop goes first.
            later(() -> state.deframeFailed(t));
        }
    }

    private void later(Runnable task) {
        try {
            eventLoop.execute(task);
        } catch (RejectedExecutionException loopHasShutDown) {
            // Its streams have been closed, so there is nobody left to read for.
        }
    }

    @Override
    public int sizeLimit() {
        return sizeLimit;
    }

    @Override
    public int unreadBytes() {
        return stock.isClosed() ? 0 : unread.readableBytes();
    }

    @Override
    public void read(byte[] into, int offset, int length) {
        unread.readBytes(into, offset, length);
    }

    @Override
    public void consumed(byte[] frames, int from, int to) {
        int last = (int) get(members.deframerSequence, stock);
        int messages = tracers.received(frames, from, to, last + 1, reportsUncompressedSize);
        set(members.deframerSequence, stock, last + messages);
        // Channelz reads the time of day for each message that it is told of, so it hears of only the last.
        var channelz = (TransportTracer) get(members.deframerChannelz, stock);
        ((LongCounter) get(members.channelzReceived, channelz)).add(messages - 1L);
        channelz.reportMessageReceived();
        state.bytesRead(to - from);
    }

    @Override
    public void deliverOneTheStockWay(byte[] head, int from, int to, int moreBytes) {
        stock.deframe(ReadableBuffers.wrap(head, from, to - from));
        if (moreBytes > 0) {
            stock.deframe(unread.readBytes(moreBytes));
        }
        stock.request(1);
    }

    @Override
    public boolean isStockBusy() {
        return (long) get(members.deframerDemand, stock) > 0;
    }

    @Override
    public void scheduleDrain(Supplier<@Nullable InputStream> messages) {
        state.messagesAvailable(new Producer(messages));
    }

    @Override
    public boolean isExecutorThreadSafe() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> name.equals(members.anyThreadsQueue) || name.equals(members.oneThreadsQueue))
                        .findFirst())
                .equals(Optional.of(members.anyThreadsQueue));
    }

    private record Producer(Supplier<@Nullable InputStream> messages) implements StreamListener.MessageProducer {
        @Override
        public @Nullable InputStream next() {
            return messages.get();
        }
    }
}
