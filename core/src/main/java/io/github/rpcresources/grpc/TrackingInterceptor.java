package io.github.rpcresources.grpc;

import io.github.rpcresources.cpu.internal.CallAccount;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.MethodPlan;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The outermost interceptor. It starts each call's accounting, and wraps it for admission and batching. */
final class TrackingInterceptor implements ServerInterceptor {
    private final Engine engine;
    private final AdmissionPolicy policy;
    private final Metadata.@Nullable Key<String> callerKey;

    TrackingInterceptor(Engine engine, AdmissionPolicy policy) {
        this.engine = engine;
        this.policy = policy;
        String header = engine.callerHeader();
        this.callerKey = header == null ? null : Metadata.Key.of(header, Metadata.ASCII_STRING_MARSHALLER);
    }

    static String typeOf(MethodDescriptor<?, ?> method) {
        return switch (method.getType()) {
            case UNARY -> "unary";
            case CLIENT_STREAMING -> "client-streaming";
            case SERVER_STREAMING -> "server-streaming";
            case BIDI_STREAMING, UNKNOWN -> "bidi-streaming";
        };
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        CallTracer link = CallTracer.current();
        if (link == null) {
            // No tracer: the server was built without our factory, as test transports are.
            Context linked = new CallTracer().filterContext(Context.current());
            return Contexts.interceptCall(linked, call, headers, (c, h) -> interceptCall(c, h, next));
        }
        if (link.isTaken()) {
            return next.startCall(call, headers);
        }
        MethodDescriptor<Q, R> method = call.getMethodDescriptor();
        MethodPlan plan = engine.methods().plan(method.getFullMethodName(), typeOf(method));
        var tracked = new TrackedCall<>(call, headers, engine, plan, newAccount(plan, headers), policy, link);
        var listener = new TrackedListener<>(tracked);
        link.attach(tracked);
        listener.start(headers, next);
        return listener;
    }

    private @Nullable CallAccount newAccount(MethodPlan plan, Metadata headers) {
        MethodAccount method = plan.stats().account();
        if (method == null) {
            return null;
        }
        String caller =
                callerKey == null ? null : Objects.requireNonNullElse(headers.get(callerKey), BoundedRegistry.OTHER);
        return engine.ledger().newCall(method, caller);
    }
}
