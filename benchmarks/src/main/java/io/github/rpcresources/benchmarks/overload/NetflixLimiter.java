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
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.grpc.server.GlobalServerInterceptor;

/**
 * Netflix's concurrency-limits as its documentation sets it up: the default limit, divided into the {@link Setup}'s
 * partitions. One limiter guards both gRPC and HTTP. It comes before Boot's observations, so its refusals cost the least
 * that they can.
 */
@GlobalServerInterceptor
@Order(Ordered.HIGHEST_PRECEDENCE)
final class NetflixLimiter implements ServerInterceptor, Filter {
    private final Setup setup;
    private final Limiter<String> limiter;

    NetflixLimiter(@Value("${benchmark.setup}") Setup setup) {
        this.setup = setup;
        Builder builder = new Builder().partitionResolver(partition -> partition);
        setup.netflixPartitions().forEach(builder::partition);
        this.limiter = builder.build();
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean critical = ((HttpServletRequest) request).getRequestURI().equals("/" + Route.CRITICAL_HTTP.path);
        Optional<Limiter.Listener> permit = limiter.acquire(critical ? Setup.CRITICAL : Setup.OTHER);
        if (permit.isEmpty()) {
            ((HttpServletResponse) response).setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            return;
        }
        try {
            chain.doFilter(request, response);
        } finally {
            permit.get().onSuccess();
        }
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        Optional<Limiter.Listener> permit = limiter.acquire(
                setup.netflixPartitionOf(call.getMethodDescriptor().getFullMethodName(), headers));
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
