package io.github.rpcresources.batching.internal;

import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.compat.internal.TransportStream;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Both directions of one transport stream, with batching on. Any thread may call it. */
public final class BatchedStream {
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
            Executor shared,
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
                        source,
                        settings.readAheadBytes(),
                        batching.memory,
                        stats,
                        drains,
                        shared,
                        cancelled,
                        this::flush))
                : null;
    }

    /** Batches a served call that the app has not yet seen. Returns null, and notes why, if that cannot be done. */
    public static @Nullable BatchedStream ofServedCall(
            Batching batching, ServerCall<?, ?> call, String name, DrainListener drains) {
        StreamStats stats = batching.serverStats().get(name);
        ServerCall<?, ?> bare = batching.internals().unwrap(call);
        TransportStream transport = bare == null ? null : batching.internals().transportOf(bare);
        if (transport == null) {
            stats.note(bare == null ? FallbackReason.WRAPPED_SERVER_CALL : FallbackReason.TRANSPORT);
            return null;
        }
        CallExecutor executor = CallExecutor.of(call);
        MethodType type = call.getMethodDescriptor().getType();
        // An interceptor outside ours may move callbacks to another thread, and so out of the drain.
        return new BatchedStream(
                batching,
                transport,
                stats,
                !type.serverSendsOneMessage(),
                !type.clientSendsOneMessage(),
                bare == call ? drains : DrainListener.NONE,
                executor == null ? Runnable::run : executor.shared(),
                call::isCancelled);
    }

    /** Says that the peer is worth spending memory on, as a caller is once it has been authenticated and admitted. */
    public void startReadingAhead() {
        if (inbox != null) {
            inbox.startReadingAhead();
        }
    }

    /** Returns whether another message is bound to be delivered soon, unless the stream closes first. */
    public boolean hasMessageDue() {
        return inbox != null && inbox.hasMessageDue();
    }

    public void leaveReadyThresholdToApp() {
        if (allowance != null) {
            allowance.leaveThresholdToApp();
        }
    }

    /** Sends what a callback left behind, since no more is coming for now. */
    public void callbackEnded() {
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
    public void end() {
        if (allowance != null) {
            allowance.close();
        }
    }
}
