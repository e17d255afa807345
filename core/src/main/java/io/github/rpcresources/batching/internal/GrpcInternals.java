package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.batching.internal.Members.field;
import static io.github.rpcresources.batching.internal.Members.get;
import static io.github.rpcresources.batching.internal.Members.invoke;
import static io.github.rpcresources.batching.internal.Members.method;
import static io.github.rpcresources.batching.internal.Members.requireOnly;
import static io.github.rpcresources.batching.internal.Members.set;
import static java.util.Objects.requireNonNull;

import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.Codec;
import io.grpc.Decompressor;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerStreamTracer;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.CompositeReadableBuffer;
import io.grpc.internal.Deframer;
import io.grpc.internal.LongCounter;
import io.grpc.internal.ManagedChannelImplBuilder;
import io.grpc.internal.MessageDeframer;
import io.grpc.internal.MessageFramer;
import io.grpc.internal.ReadableBuffer;
import io.grpc.internal.ReadableBuffers;
import io.grpc.internal.ServerStream;
import io.grpc.internal.StatsTraceContext;
import io.grpc.internal.StreamListener;
import io.grpc.internal.ThreadOptimizedDeframer;
import io.grpc.internal.TransportTracer;
import io.grpc.internal.WritableBuffer;
import io.grpc.internal.WritableBufferAllocator;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every touch of {@code io.grpc.internal}. It translates, and decides nothing.
 *
 * <p>The constructor is the startup check. It finds each private member by name and type, makes sure that the
 * interfaces implemented here have not grown, and tries the real framer and deframer. If any of that fails, there is
 * no instance, and every call takes the stock path.
 */
final class GrpcInternals {
    private static final String PACKAGE = "io.grpc.internal.";

    /** Netty's streams, shaded or not, are the ones whose state has an event loop. */
    private static final ClassValue<Optional<Field>> EVENT_LOOP = new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> state) {
            return Stream.<Class<?>>iterate(state, Objects::nonNull, Class::getSuperclass)
                    .filter(type -> type.getName().matches(".*\\.Netty(Server|Client)Stream\\$TransportState"))
                    .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                    .filter(f -> f.getName().equals("eventLoop")
                            && Executor.class.isAssignableFrom(f.getType())
                            && f.trySetAccessible())
                    .findFirst();
        }
    };

    private final Class<?> serverCall = type("ServerCallImpl");
    private final Class<?> realChannel = type("ManagedChannelImpl$RealChannel");
    private final Class<?> framerOutput = type("MessageFramer$OutputStreamAdapter");
    private final Field callStream = field(serverCall, "stream", ServerStream.class);
    private final Method callFailure = method(serverCall, "handleInternalError", Throwable.class);
    private final Method streamFramer = method(AbstractStream.class, "framer");
    private final Method streamState = method(AbstractStream.class, "transportState");
    private final Field stateDeframer = field(AbstractStream.TransportState.class, "deframer", Deframer.class);
    private final Field outputFramer = field(framerOutput, "this$0", MessageFramer.class);
    private final Field framerSink = field(MessageFramer.class, "sink", MessageFramer.Sink.class);
    private final Field framerAllocator = field(MessageFramer.class, "bufferAllocator", WritableBufferAllocator.class);
    private final Field framerTracers = field(MessageFramer.class, "statsTraceCtx", StatsTraceContext.class);
    private final Field framerSequence = field(MessageFramer.class, "currentMessageSeqNo", int.class);
    private final Field framerLimit = field(MessageFramer.class, "maxOutboundMessageSize", int.class);
    private final Field deframerBytes = field(MessageDeframer.class, "unprocessed", CompositeReadableBuffer.class);
    private final Field deframerDemand = field(MessageDeframer.class, "pendingDeliveries", long.class);
    private final Field deframerSequence = field(MessageDeframer.class, "currentMessageSeqNo", int.class);
    private final Field deframerLimit = field(MessageDeframer.class, "maxInboundMessageSize", int.class);
    private final Field deframerEnding = field(MessageDeframer.class, "closeWhenComplete", boolean.class);
    private final Field deframerChannelz = field(MessageDeframer.class, "transportTracer", TransportTracer.class);
    private final Field channelzReceived = field(TransportTracer.class, "messagesReceived", LongCounter.class);
    private final Field builderInterceptors = field(ManagedChannelImplBuilder.class, "interceptors", List.class);

    /** Whether this version tells tracers the uncompressed size of a plain message, or gives them -1. */
    private final boolean reportsUncompressedSize;

    GrpcInternals() throws ReflectiveOperationException {
        requireOnly(
                ThreadOptimizedDeframer.class,
                "setMaxInboundMessageSize",
                "setDecompressor",
                "setFullStreamDecompressor",
                "request",
                "deframe",
                "closeWhenComplete",
                "close");
        requireOnly(StreamListener.MessageProducer.class, "next");
        this.reportsUncompressedSize = new SelfTest().run();
    }

    /** Returns whether this is grpc-java's own call, with no interceptor's wrapper around it. */
    boolean isBare(ServerCall<?, ?> call) {
        return serverCall.isInstance(call);
    }

    /** Returns whether this is the channel itself, with no interceptor in front of it. */
    boolean isBare(Channel channel) {
        return realChannel.isInstance(channel);
    }

    /** Returns the wire of a bare call, unless its transport is not Netty. */
    @Nullable
    Wire wireOf(ServerCall<?, ?> call) {
        return get(callStream, call) instanceof AbstractStream stream ? nettyWire(stream) : null;
    }

    /** Returns the wire that a message is being drained to, unless that is a compressor or another transport. */
    @Nullable
    Wire wireBehind(OutputStream target) {
        return framerOutput.isInstance(target)
                        && get(framerSink, get(outputFramer, target)) instanceof AbstractStream stream
                ? nettyWire(stream)
                : null;
    }

    private @Nullable Wire nettyWire(AbstractStream stream) {
        var state = (AbstractStream.TransportState) requireNonNull(invoke(streamState, stream));
        Optional<Field> eventLoop = EVENT_LOOP.get(state.getClass());
        return eventLoop.isPresent() && invoke(streamFramer, stream) instanceof MessageFramer framer
                ? new NettyWire(framer, state, (Executor) get(eventLoop.get(), state))
                : null;
    }

    /** Sends one message that is already marshalled, as a bare call would. */
    void sendAlone(ServerCall<?, ?> call, InputStream message) {
        var stream = (ServerStream) get(callStream, call);
        stream.writeMessage(message);
        stream.flush();
    }

    /** Does to a bare call what it does itself when a message cannot be sent. */
    void failSend(ServerCall<?, ?> call, Throwable cause) {
        invoke(callFailure, call, cause);
    }

    /** Puts the interceptor next to the channel, inside those already added. Returns false for an unknown builder. */
    @SuppressWarnings("unchecked") // The list is declared to hold client interceptors.
    boolean interceptInnermost(Object builder, ClientInterceptor interceptor) {
        if (builder instanceof ManagedChannelImplBuilder) {
            ((List<ClientInterceptor>) get(builderInterceptors, builder)).add(0, interceptor);
            return true;
        }
        return Stream.<Class<?>>iterate(builder.getClass(), Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(m -> m.getName().equals("delegate") && m.getParameterCount() == 0 && m.trySetAccessible())
                .findFirst()
                .map(delegate -> invoke(delegate, builder))
                .map(inner -> interceptInnermost(inner, interceptor))
                .orElse(false);
    }

    private void writeFrames(MessageFramer framer, byte[] frames, int from, int to) {
        if (framer.isClosed()) {
            return;
        }
        framer.flush();
        var tracers = (StatsTraceContext) get(framerTracers, framer);
        int last = (int) get(framerSequence, framer);
        int sequence = last;
        for (int at = from, length; at < to; at += Frames.PREFIX_BYTES + length) {
            length = Frames.bodyLength(frames, at);
            tracers.outboundMessage(++sequence);
            tracers.outboundUncompressedSize(length);
            tracers.outboundWireSize(length);
            tracers.outboundMessageSent(sequence, length, length);
        }
        if (sequence != last) {
            set(framerSequence, framer, sequence);
            WritableBuffer buffer = ((WritableBufferAllocator) get(framerAllocator, framer)).allocate(to - from);
            buffer.write(frames, from, to - from);
            ((MessageFramer.Sink) get(framerSink, framer)).deliverFrame(buffer, false, true, sequence - last);
        }
    }

    private final class NettyWire implements Wire {
        private final MessageFramer framer;
        private final AbstractStream.TransportState state;
        private final Executor eventLoop;

        NettyWire(MessageFramer framer, AbstractStream.TransportState state, Executor eventLoop) {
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
            int limit = (int) get(framerLimit, framer);
            return limit < 0 ? Integer.MAX_VALUE : limit;
        }

        @Override
        public void write(byte[] frames, int from, int to) {
            writeFrames(framer, frames, from, to);
        }

        @Override
        public void readInto(Function<Source, Inbox> inbox) {
            runGuarded(() -> {
                if (get(stateDeframer, state) instanceof MessageDeframer stock
                        && !(stock instanceof Reader)
                        && !stock.isClosed()) {
                    new Reader(this, stock, inbox).takeOver();
                }
            });
        }

        /** Runs a task later on the event loop, where a throw fails the stream as it does in the stock deframer. */
        void runGuarded(Runnable task) {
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

    /**
     * Stands in for a stream's deframer. Being "thread-optimized" makes requests reach it with no change of thread. It
     * extends the stock class only to inherit one unused method, whose parameter type cannot be named from here.
     */
    private final class Reader extends MessageDeframer implements ThreadOptimizedDeframer, Wire.Source {
        private final NettyWire wire;
        private final MessageDeframer stock;
        private final CompositeReadableBuffer unread = new CompositeReadableBuffer();
        private final Inbox inbox;
        private int sizeLimit;

        Reader(NettyWire wire, MessageDeframer stock, Function<Wire.Source, Inbox> inbox) {
            super(wire.state, Codec.Identity.NONE, 0, StatsTraceContext.NOOP, (TransportTracer)
                    get(deframerChannelz, stock));
            this.wire = wire;
            this.stock = stock;
            this.sizeLimit = (int) get(deframerLimit, stock);
            this.inbox = inbox.apply(this);
        }

        void takeOver() {
            // With demand, the stock deframer may be part of the way through a message, so it keeps that one.
            long demand = (long) get(deframerDemand, stock);
            boolean ending = (boolean) get(deframerEnding, stock);
            set(deframerDemand, stock, Math.min(demand, 1));
            set(deframerEnding, stock, false);
            reclaimBytes();
            inbox.request(Math.max(demand - 1, 0));
            VarHandle.releaseFence();
            set(stateDeframer, wire.state, this);
            if (ending) {
                inbox.endOfStream();
            } else {
                inbox.pump();
            }
        }

        private void reclaimBytes() {
            if (!stock.isClosed()
                    && get(deframerBytes, stock) instanceof ReadableBuffer rest
                    && rest.readableBytes() > 0) {
                unread.addBuffer(rest.readBytes(rest.readableBytes()));
            }
        }

        @Override
        public void deframe(ReadableBuffer data) {
            if (stock.isClosed() || data.readableBytes() == 0) {
                data.close();
            } else if (isStockBusy()) {
                stock.deframe(data);
                reclaimBytes();
            } else {
                unread.addBuffer(data);
            }
            inbox.pump();
        }

        @Override
        public void request(int count) {
            if (count > 0) {
                inbox.request(count);
            } else {
                wire.runGuarded(() -> stock.request(count));
            }
        }

        @Override
        public void closeWhenComplete() {
            try {
                inbox.endOfStream();
            } catch (Throwable t) {
                fail(t); // Stock parses nothing here, so its caller would take a bad frame for a connection error.
            }
        }

        @Override
        public void close() {
            inbox.close();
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
        public Executor eventLoop() {
            return wire::runGuarded;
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
            StatsTraceContext tracers = wire.state.getStatsTraceContext();
            int last = (int) get(deframerSequence, stock);
            int sequence = last;
            for (int at = from, length; at < to; at += Frames.PREFIX_BYTES + length) {
                length = Frames.bodyLength(frames, at);
                tracers.inboundMessage(++sequence);

                if (length > 0) {
                    tracers.inboundWireSize(length);
                }
                tracers.inboundMessageRead(sequence, length, reportsUncompressedSize ? length : -1);
                tracers.inboundUncompressedSize(length);
            }
            set(deframerSequence, stock, sequence);
            // Channelz reads the time of day for each message that it is told of, so it hears of only the last.
            var channelz = (TransportTracer) get(deframerChannelz, stock);
            ((LongCounter) get(channelzReceived, channelz)).add(sequence - last - 1L);
            channelz.reportMessageReceived();
            wire.state.bytesRead(to - from);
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
            return (long) get(deframerDemand, stock) > 0;
        }

        @Override
        public void announce(Supplier<@Nullable InputStream> messages) {
            wire.state.messagesAvailable(new Producer(messages));
        }

        @Override
        public boolean isExecutorThreadSafe() {
            return StackWalker.getInstance()
                    .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                            .filter(name -> name.startsWith(PACKAGE + "Serializ"))
                            .findFirst())
                    .equals(Optional.of(PACKAGE + "SerializingExecutor"));
        }

        @Override
        public void fail(Throwable cause) {
            wire.state.deframeFailed(cause);
        }
    }

    private record Producer(Supplier<@Nullable InputStream> messages) implements StreamListener.MessageProducer {
        @Override
        public @Nullable InputStream next() {
            return messages.get();
        }
    }

    /** Sends a message the stock way and then our way through a real framer, and reads both with a real deframer. */
    private final class SelfTest extends ServerStreamTracer implements MessageDeframer.Listener {
        private final List<String> sent = new ArrayList<>();
        private final List<Long> received = new ArrayList<>();

        /** Returns whether the deframer reported uncompressed sizes. */
        boolean run() {
            var factory = new ServerStreamTracer.Factory() {
                @Override
                public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                    return SelfTest.this;
                }
            };
            var tracers = StatsTraceContext.newServerContext(List.of(factory), "check/check", new Metadata());
            var deframer = new MessageDeframer(this, Codec.Identity.NONE, 16, tracers, new TransportTracer());
            MessageFramer.Sink sink =
                    (frame, last, flush, count) -> deframer.deframe(((HeapBuffer) requireNonNull(frame)).contents());
            var framer = new MessageFramer(sink, HeapBuffer::new, tracers);
            framer.writePayload(new ByteArrayInputStream(new byte[] {7}));
            writeFrames(framer, new byte[] {0, 0, 0, 0, 1, 7}, 0, 6);
            deframer.request(3);
            boolean waitingForThird =
                    (long) get(deframerDemand, deframer) == 1 && (int) get(deframerSequence, deframer) == 1;
            if (!sent.equals(List.of("0:1:1", "1:1:1")) || received.size() != 2 || !waitingForThird) {
                throw new IllegalStateException("a trial sent " + sent + " and received " + received);
            }
            return received.get(0) == 1;
        }

        @Override
        public void outboundMessageSent(int sequence, long wireBytes, long uncompressedBytes) {
            sent.add(sequence + ":" + wireBytes + ":" + uncompressedBytes);
        }

        @Override
        public void inboundMessageRead(int sequence, long wireBytes, long uncompressedBytes) {
            received.add(uncompressedBytes);
        }

        @Override
        public void bytesRead(int count) {}

        @Override
        public void messagesAvailable(StreamListener.MessageProducer producer) {}

        @Override
        public void deframerClosed(boolean hasPartialMessage) {}

        @Override
        public void deframeFailed(Throwable cause) {
            throw new IllegalStateException(cause);
        }
    }

    private static final class HeapBuffer implements WritableBuffer {
        private final ByteBuffer bytes;

        HeapBuffer(int capacity) {
            this.bytes = ByteBuffer.allocate(capacity);
        }

        ReadableBuffer contents() {
            byte[] copy = new byte[bytes.position()];
            bytes.get(0, copy);
            return ReadableBuffers.wrap(copy);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            bytes.put(source, offset, length);
        }

        @Override
        public void write(byte b) {
            bytes.put(b);
        }

        @Override
        public int writableBytes() {
            return bytes.remaining();
        }

        @Override
        public int readableBytes() {
            return bytes.position();
        }

        @Override
        public void release() {}
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(PACKAGE + name, false, MessageFramer.class.getClassLoader());
    }
}
