package io.github.rpcresources.batching.internal;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Both directions of one transport stream, with batching on. Any thread may call it. */
final class BatchedStream {
    private final @Nullable SendAllowance allowance;
    private final @Nullable Outbox outbox;
    private final @Nullable Inbox inbox;

    /** It must not overlap a write to the stream. Nothing is read ahead until {@link #startReadingAhead}. */
    BatchedStream(
            Batching batching,
            TransportStream transport,
            StreamStats stats,
            boolean sends,
            boolean receives,
            DrainListener drains,
            BooleanSupplier cancelled) {
        BatchingSettings settings = batching.settings();
        SendAllowance granted = sends ? new SendAllowance(transport, settings.maxBytes(), batching.memory) : null;
        this.allowance = granted;
        this.outbox = granted == null
                ? null
                : transport.writeThrough(
                        sink -> new Outbox(transport, sink, settings.maxBytes(), granted, stats, System::nanoTime));
        this.inbox = receives
                ? transport.readInto(source -> new Inbox(
                        source, settings.readAheadBytes(), batching.memory, stats, drains, cancelled, this::flush))
                : null;
    }

    /** Says that the peer is worth spending memory on. */
    void startReadingAhead() {
        if (inbox != null) {
            inbox.startReadingAhead();
        }
    }

    boolean hasMessageDue() {
        return inbox != null && inbox.hasMessageDue();
    }

    void leaveReadyThresholdToApp() {
        if (allowance != null) {
            allowance.leaveThresholdToApp();
        }
    }

    /** Sends what a callback left behind, since no more is coming for now. */
    void callbackEnded() {
        if (outbox != null) {
            outbox.flushUnlessHeld(FlushCause.CALLBACK);
        }
    }

    /** Sends what is left, ahead of a cancel or a failure. */
    void flush() {
        if (outbox != null) {
            outbox.flush(FlushCause.CLOSE);
        }
    }

    void discardUnsent() {
        if (outbox != null) {
            outbox.discardUnsent();
        }
    }

    /** The call has ended. */
    void end() {
        if (allowance != null) {
            allowance.close();
        }
    }
}
