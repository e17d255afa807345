package io.github.rpcresources.batching.internal;

import io.github.rpcresources.compat.internal.BatchingAccess;
import io.github.rpcresources.compat.internal.TransportStream;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A client call whose requests go out in batches, and whose responses are read ahead.
 *
 * <p>A client call has no stream of its own: it may still be waiting for a connection, and each retry or hedge gets a
 * new one. So its first request is marshalled as a {@link StreamProbeInputStream}, which reports each stream that it is written to.
 */
final class BatchingClientCall<Q, R> extends ForwardingClientCall<Q, R> {
    private final Batching batching;
    private final MethodType type;
    private final boolean appChoseThreshold;
    private final StreamStats stats;
    private final ClientCall<Q, R> call;
    private final Queue<BatchedStream> attempts = new ConcurrentLinkedQueue<>();
    private volatile boolean cancelled;

    BatchingClientCall(
            Batching batching, MethodDescriptor<Q, R> method, CallOptions options, Channel next, StreamStats stats) {
        this.batching = batching;
        this.type = method.getType();
        this.appChoseThreshold = options.getOnReadyThreshold() != null;
        this.stats = stats;
        this.call = next.newCall(
                method.toBuilder(new Requests(method.getRequestMarshaller()), method.getResponseMarshaller())
                        .build(),
                options);
    }

    @Override
    protected ClientCall<Q, R> delegate() {
        return call;
    }

    @Override
    public void start(Listener<R> listener, Metadata headers) {
        call.start(
                new SimpleForwardingClientCallListener<>(listener) {
                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        attempts.forEach(BatchingClientCall.this::end);
                        super.onClose(status, trailers);
                    }
                },
                headers);
    }

    private void end(BatchedStream attempt) {
        if (!cancelled) {
            attempt.discardUnsent();
        }
        attempt.end();
    }

    /** Called on whichever thread has just written a probe. */
    private void found(@Nullable OutputStream target) {
        BatchingAccess internals = batching.internals();
        if (target instanceof Batch || (target != null && internals.hasWriterBehind(target))) {
            return;
        }
        TransportStream transport = target == null ? null : internals.transportBehind(target);
        if (transport == null) {
            stats.note(FallbackReason.TRANSPORT);
            return;
        }
        var attempt = new BatchedStream(
                batching,
                transport,
                stats,
                !type.clientSendsOneMessage(),
                !type.serverSendsOneMessage(),
                DrainListener.NONE,
                Runnable::run,
                () -> cancelled);
        if (appChoseThreshold) {
            attempt.leaveReadyThresholdToApp();
        }
        attempt.startReadingAhead();
        attempts.add(attempt);
        stats.countUnbatched(FallbackReason.FIRST_REQUEST);
    }

    @Override
    public void cancel(@Nullable String message, @Nullable Throwable cause) {
        cancelled = true;
        attempts.forEach(BatchedStream::flush);
        call.cancel(message, cause);
    }

    @Override
    public void request(int count) {
        // The cancel takes a moment to reach the event loop, and messages read ahead must not flow meanwhile.
        if (!cancelled) {
            call.request(count);
        }
    }

    /** The app's marshaller, which grpc-java asks for the first request again at each attempt. */
    private final class Requests implements Marshaller<Q> {
        private final Marshaller<Q> marshaller;

        /** Weak, since it matters only while grpc-java keeps the request for a retry. */
        private volatile @Nullable WeakReference<Q> first;

        Requests(Marshaller<Q> marshaller) {
            this.marshaller = marshaller;
        }

        @Override
        public InputStream stream(Q request) {
            WeakReference<Q> known = first;
            if (known == null) {
                first = new WeakReference<>(request);
            }
            InputStream body = marshaller.stream(request);
            return known == null || known.refersTo(request) ? probe(body) : body;
        }

        private InputStream probe(InputStream body) {
            if (Batch.knownLength(body) < 0) {
                stats.note(FallbackReason.UNKNOWN_LENGTH);
                return body;
            }
            return new StreamProbeInputStream(body, BatchingClientCall.this::found);
        }

        @Override
        public Q parse(InputStream request) {
            return marshaller.parse(request);
        }
    }
}
