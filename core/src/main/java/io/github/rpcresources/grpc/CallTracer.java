package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.MessageCounter;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * A call's stream tracer, and the way to its {@link TrackedCall} from the call's {@code Context}. grpc-java makes the
 * tracer first, on the transport's thread, and attaches that context around every callback and every parse.
 */
final class CallTracer extends ServerStreamTracer {
    private static final Context.Key<CallTracer> KEY = Context.key("rpc-resources-call");

    private volatile @Nullable TrackedCall<?, ?> call;

    // Published by the write of the call.
    private @Nullable MessageCounter received;
    private @Nullable MessageCounter sent;

    // The hand-over of the first request publishes these. A stream that is admitted before it may read them as 0.
    private long firstWireBytes;
    private long firstPlainBytes;
    private boolean pastFirstRequest;

    static @Nullable CallTracer current() {
        return KEY.get();
    }

    static @Nullable TrackedCall<?, ?> currentCall() {
        CallTracer link = current();
        return link == null ? null : link.call;
    }

    boolean isTaken() {
        return call != null;
    }

    void attach(TrackedCall<?, ?> tracked) {
        received = tracked.stats().newMessageCounter();
        sent = tracked.stats().newMessageCounter();
        call = tracked;
    }

    /** Returns the size of the first request once it has been parsed, or 0 if the transport does not tell. */
    long firstRequestBytes() {
        return Math.max(firstWireBytes, firstPlainBytes);
    }

    @Override
    public Context filterContext(Context context) {
        return context.withValue(KEY, this);
    }

    @Override
    public void inboundMessageRead(int sequence, long wireBytes, long uncompressedBytes) {
        if (sequence == 0) {
            firstWireBytes = wireBytes;
        } else if (sequence == 1) {
            pastFirstRequest = true;
        }
        if (call != null) {
            requireNonNull(received).count(wireBytes);
        }
    }

    @Override
    public void inboundUncompressedSize(long bytes) {
        if (!pastFirstRequest) {
            firstPlainBytes += bytes;
        }
    }

    @Override
    public void outboundMessageSent(int sequence, long wireBytes, long uncompressedBytes) {
        if (call != null) {
            requireNonNull(sent).count(wireBytes);
        }
    }

    @Override
    public void streamClosed(Status status) {
        TrackedCall<?, ?> tracked = call;
        if (tracked != null) {
            tracked.streamClosed();
        }
    }

    static final class Factory extends ServerStreamTracer.Factory {
        private final Ledger ledger;

        Factory(Ledger ledger) {
            this.ledger = ledger;
        }

        @Override
        public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
            if (ledger.isEnabled()) {
                ledger.noteTransportThread();
            }
            return new CallTracer();
        }
    }
}
