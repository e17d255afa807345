package io.github.rpcresources.stacks;

import io.github.rpcresources.grpc.CallerResolver;
import io.github.rpcresources.grpc.PriorityResolver;
import io.github.rpcresources.policy.Priority;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** An app's own interceptor. It names each call's principal, and notes its priority header and how it ended. */
public final class Authentication implements ServerInterceptor {
    static final Metadata.Key<String> USER = Metadata.Key.of("x-user", Metadata.ASCII_STRING_MARSHALLER);
    static final Metadata.Key<String> PRIORITY = Metadata.Key.of("x-priority", Metadata.ASCII_STRING_MARSHALLER);
    private static final Context.Key<String> PRINCIPAL = Context.keyWithDefault("principal", "anonymous");

    private final Queue<Status.Code> endings = new ConcurrentLinkedQueue<>();
    private volatile List<String> latestPriorities = List.of();

    /** Returns a rule that can only work if authentication runs before admission. */
    public static PriorityResolver adminsFirst() {
        return (call, headers, configured) -> "admin".equals(PRINCIPAL.get()) ? Priority.HIGH : configured;
    }

    /** Returns a rule that, likewise, can only work after authentication. */
    static CallerResolver principals() {
        return (call, headers) -> PRINCIPAL.get();
    }

    List<Status.Code> endings() {
        return List.copyOf(endings);
    }

    /** Returns the values of the latest call's priority header. */
    List<String> latestPriorities() {
        return latestPriorities;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        List<String> priorities = new ArrayList<>();
        Objects.requireNonNullElse(headers.getAll(PRIORITY), List.<String>of()).forEach(priorities::add);
        latestPriorities = priorities;
        var watched = new SimpleForwardingServerCall<Q, R>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
                endings.add(status.getCode());
                super.close(status, trailers);
            }
        };
        return Contexts.interceptCall(
                Context.current().withValue(PRINCIPAL, headers.get(USER)), watched, headers, next);
    }
}
