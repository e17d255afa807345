package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.set;
import static java.util.Objects.requireNonNull;

import io.grpc.Codec;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.internal.MessageDeframer;
import io.grpc.internal.MessageFramer;
import io.grpc.internal.ReadableBuffer;
import io.grpc.internal.ReadableBuffers;
import io.grpc.internal.StatsTraceContext;
import io.grpc.internal.StreamListener;
import io.grpc.internal.TransportTracer;
import io.grpc.internal.WritableBuffer;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Sends a message the stock way and then our way through a real framer, and reads both with a real deframer. */
final class FramingTrial extends ServerStreamTracer implements MessageDeframer.Listener {
    private final List<String> sent = new ArrayList<>();
    private final List<Long> received = new ArrayList<>();

    /** Returns whether the deframer reported uncompressed sizes. */
    boolean run(BatchingMembers members) {
        var factory = new ServerStreamTracer.Factory() {
            @Override
            public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                return FramingTrial.this;
            }
        };
        var tracers = StatsTraceContext.newServerContext(List.of(factory), "check/check", new Metadata());
        var deframer = new MessageDeframer(this, Codec.Identity.NONE, 16, tracers, new TransportTracer());
        MessageFramer.Sink sink =
                (frame, last, flush, count) -> deframer.deframe(((HeapBuffer) requireNonNull(frame)).contents());
        var framer = new MessageFramer(sink, HeapBuffer::new, tracers);
        // A stream's framer is in a final field, as this is, and a JVM may be set to forbid changing those.
        set(members.framerSink, framer, sink);
        framer.writePayload(new ByteArrayInputStream(new byte[] {7}));
        framer.flush();
        OutboxFramer.writeFrames(members, framer, new FrameTracers(members, tracers), new byte[] {0, 0, 0, 0, 1, 7}, 6);
        deframer.request(3);
        boolean waitingForThird =
                (long) get(members.deframerDemand, deframer) == 1 && (int) get(members.deframerSequence, deframer) == 1;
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
}
