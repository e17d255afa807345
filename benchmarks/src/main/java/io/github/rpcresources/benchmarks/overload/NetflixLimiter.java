package io.github.rpcresources.benchmarks.overload;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.AbstractPartitionedLimiter;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Netflix's concurrency-limits as its documentation sets it up: the default limit, with nine tenths kept for critical
 * calls.
 */
final class NetflixLimiter implements ServerInterceptor {
    private final Limiter<String> limiter = new Builder()
            .partitionResolver(method -> method)
            .partition(FloodedServer.CRITICAL.getFullMethodName(), 0.9)
            .partition(FloodedServer.LOW.getFullMethodName(), 0.1)
            .build();

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        Optional<Limiter.Listener> permit =
                limiter.acquire(call.getMethodDescriptor().getFullMethodName());
        if (permit.isEmpty()) {
            call.close(Status.RESOURCE_EXHAUSTED, new Metadata());
            return new ServerCall.Listener<Q>() {};
        }
        AtomicBoolean returned = new AtomicBoolean();
        ServerCall<Q, R> watched = new SimpleForwardingServerCall<Q, R>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
                super.close(status, trailers);
                if (!returned.getAndSet(true)) {
                    permit.get().onSuccess();
                }
            }
        };
        return new SimpleForwardingServerCallListener<Q>(next.startCall(watched, headers)) {
            @Override
            public void onCancel() {
                super.onCancel();
                if (!returned.getAndSet(true)) {
                    permit.get().onDropped();
                }
            }
        };
    }

    private static final class Builder extends AbstractPartitionedLimiter.Builder<Builder, String> {
        @Override
        protected Builder self() {
            return this;
        }
    }
}
