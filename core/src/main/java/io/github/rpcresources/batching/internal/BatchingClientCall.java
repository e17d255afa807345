package io.github.rpcresources.batching.internal;

import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A client call whose requests go out in batches, and whose responses are read ahead.
 *
 * <p>A client call has no stream of its own: it may still be waiting for a connection, and each retry or hedge gets a
 * new one. So a batch travels as one {@link Parcel}, which grpc-java buffers and replays like any message, and which
 * unpacks itself into whichever stream it is written to. The first request goes alone, as a scout that reports each
 * attempt's stream. Until one has, requests take the stock path.
 */
final class BatchingClientCall<Q, R> extends ClientCall<Q, R> {
    private final Batching batching;
    private final MethodDescriptor<Q, R> method;
    private final StreamStats stats;
    private final ClientCall<Parcel, R> call;
    private final Outbox outbox;

    private boolean scoutSent;
    private volatile boolean scoutReported;
    private volatile int sizeLimit;
    private volatile @Nullable Executor eventLoop;
    private volatile boolean halfClosed;
    private volatile boolean cancelled;

    BatchingClientCall(
            Batching batching, MethodDescriptor<Q, R> method, CallOptions options, Channel next, StreamStats stats) {
        this.batching = batching;
        this.method = method;
        this.stats = stats;
        this.call = next.newCall(
                method.toBuilder(Parcel.MARSHALLER, method.getResponseMarshaller())
                        .build(),
                options.getOnReadyThreshold() == null
                        ? options.withOnReadyThreshold(batching.readyThresholdBytes())
                        : options);
        this.outbox = new Outbox(batching.maxBytes, stats, this::write);
    }

    @Override
    public void start(Listener<R> listener, Metadata headers) {
        call.start(listener, headers);
    }

    @Override
    public void sendMessage(Q message) {
        Executor loop = eventLoop;
        if (loop != null && !halfClosed && !cancelled) {
            pack(message, loop);
            return;
        }
        boolean scout = !scoutSent;
        if (!scout && !scoutReported) {
            stats.note(StockReason.NOT_STARTED);
        }
        call.sendMessage(scout ? () -> scout(method.streamRequest(message)) : () -> method.streamRequest(message));
        scoutSent = true;
        stats.countUnbatched();
    }

    private InputStream scout(InputStream body) {
        if (Batch.knownLength(body) < 0) {
            scoutReported = true;
            stats.note(StockReason.UNKNOWN_LENGTH);
            return body;
        }
        return new Scout(body, this::found);
    }

    /** Called once per attempt, on whichever thread writes the scout. */
    private void found(@Nullable OutputStream target) {
        scoutReported = true;
        Wire wire = target == null ? null : batching.internals().wireBehind(target);
        if (wire == null) {
            stats.note(StockReason.TRANSPORT);
            return;
        }
        if (!method.getType().serverSendsOneMessage() && batching.readAheadBytes > 0) {
            wire.readInto(source -> new Inbox(source, batching.readAheadBytes, stats, DrainListener.NONE));
        }
        if (!method.getType().clientSendsOneMessage()) {
            sizeLimit = wire.outboundSizeLimit();
            eventLoop = wire.eventLoop();
        }
    }

    private void pack(Q message, Executor loop) {
        InputStream body;
        try {
            body = method.streamRequest(message);
            int length = Batch.knownLength(body);
            if (outbox.accepts(length, sizeLimit)) {
                outbox.add(body, length, loop);
                return;
            }
        } catch (RuntimeException | Error e) {
            outbox.flush(FlushCause.CLOSE);
            call.sendMessage(() -> {
                throw e; // Thrown again where grpc-java expects it, it ends the call the stock way.
            });
            return;
        }
        call.sendMessage(Parcel.opened(body, () -> method.streamRequest(message)));
    }

    private void write(Batch batch) {
        try {
            call.sendMessage(() -> new Carrier(batch, batching.internals()));
        } catch (IllegalStateException e) {
            // A cancel from another thread may overtake a flush, and then the batch is moot.
            if (!cancelled) {
                throw e;
            }
        }
    }

    @Override
    public void halfClose() {
        halfClosed = true;
        outbox.flush(FlushCause.CLOSE);
        call.halfClose();
    }

    @Override
    public void cancel(@Nullable String message, @Nullable Throwable cause) {
        cancelled = true;
        outbox.flush(FlushCause.CLOSE);
        call.cancel(message, cause);
    }

    @Override
    public void request(int count) {
        // The cancel takes a moment to reach the event loop, and messages read ahead must not flow meanwhile.
        if (!cancelled) {
            call.request(count);
        }
    }

    @Override
    public boolean isReady() {
        return call.isReady();
    }

    @Override
    public void setMessageCompression(boolean enabled) {
        call.setMessageCompression(enabled);
    }

    @Override
    public Attributes getAttributes() {
        return call.getAttributes();
    }
}
