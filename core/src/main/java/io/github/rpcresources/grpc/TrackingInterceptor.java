package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.MethodPlan;
import io.github.rpcresources.call.internal.SlotUse;
import io.github.rpcresources.internal.Engine;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The outermost interceptor. It starts each call's {@link ActiveCall}, and the parts that adapt the call to it. */
final class TrackingInterceptor implements ServerInterceptor {
    private final ServerWiring wiring;

    /** Whether the server's builder has admission inside this, so that every call comes to it. */
    private final boolean admissionFollows;

    /** The first chain of each method that was found to have admission. Later calls nearly always come with the same. */
    private final Map<String, ServerCallHandler<?, ?>> admittingChains = new ConcurrentHashMap<>();

    TrackingInterceptor(ServerWiring wiring, boolean admissionFollows) {
        this.wiring = wiring;
        this.admissionFollows = admissionFollows;
    }

    private static SlotUse slotUseOf(MethodDescriptor<?, ?> method, MethodPlan plan) {
        if (plan.untilClosed()) {
            return SlotUse.UNTIL_CLOSED;
        }
        return switch (method.getType()) {
            case UNARY -> SlotUse.WHOLE_CALL;
            case SERVER_STREAMING -> SlotUse.FIRST_CALLBACK;
            case CLIENT_STREAMING, BIDI_STREAMING, UNKNOWN -> SlotUse.OPENING_ONLY;
        };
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
        CallTracer tracer = CallTracer.current();
        // A server may be built without our factory, as test transports are.
        if (tracer == null || isSecondStart(tracer, call, headers)) {
            CallTracer own = tracer == null ? new CallTracer(null) : tracer.forAnotherStart();
            Context traced = own.filterContext(Context.current());
            return Contexts.interceptCall(traced, call, headers, (c, h) -> interceptCall(c, h, next));
        }
        if (tracer.isAttached()) {
            return next.startCall(call, headers);
        }
        tracer.setTracker(this);
        Engine engine = wiring.engine();
        MethodDescriptor<Q, R> method = call.getMethodDescriptor();
        MethodPlan plan = engine.methods().plan(method.getFullMethodName(), typeOf(method));
        ActiveCall holder = tracer.madeFor();
        var active = new ActiveCall(
                engine.ledger(),
                engine.pools().server(),
                plan,
                holder == null ? slotUseOf(method, plan) : SlotUse.EXEMPT,
                wiring.callers().atStart(headers));
        active.setServedFor(holder);
        ServerCallHandler<Q, R> admitting =
                admissionFollows || hasAdmission(next, method, plan) ? next : withGate(next, tracer);
        return ServedCall.start(wiring, tracer, active, call, headers, admitting);
    }

    private boolean hasAdmission(ServerCallHandler<?, ?> chain, MethodDescriptor<?, ?> method, MethodPlan plan) {
        String boundedName = plan.stats().name();
        ServerCallHandler<?, ?> known = admittingChains.get(boundedName);
        if (chain == known) {
            return true;
        }
        if (!HandlerChains.linksAdmission(chain)) {
            return HandlerChains.wrapsAdmission(chain, method.getFullMethodName());
        }
        if (known == null) {
            admittingChains.put(boundedName, chain);
        }
        return true;
    }

    /** Returns the chain with a gate inside all its interceptors. */
    private <Q, R> ServerCallHandler<Q, R> withGate(ServerCallHandler<Q, R> chain, CallTracer tracer) {
        return HandlerChains.withEnd(
                chain,
                handler -> (call, headers) ->
                        requireNonNull(tracer.callTrackedBy(this)).startUnknownHandler(call, headers, handler));
    }

    /**
     * An interceptor outside this one may start a call again, as to retry it. That start is a call of its own, with a slot
     * of its own. A call that comes here again only because this was added twice is still on its way to its gate.
     */
    private boolean isSecondStart(CallTracer tracer, ServerCall<?, ?> call, Metadata headers) {
        ServedCall first = tracer.callTrackedBy(this);
        return first != null
                && call.getAttributes().get(CallTracer.ATTRIBUTE) == null
                && (!first.hasHeaders(headers) || first.active().admission().isClosed());
    }
}
