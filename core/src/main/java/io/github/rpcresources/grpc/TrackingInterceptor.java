package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallBudget;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.call.internal.SlotUse;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * The outermost interceptor. It binds each call to its method, and puts together the parts that adapt the call to its
 * {@link ActiveCall}. From the outside in they are: a {@link DelayedListener} if the call may have to wait, the
 * {@link TrackedCall} and its {@link TrackedListener}, the app's interceptors,
 * and an {@link AdmissionGate}.
 */
final class TrackingInterceptor implements ServerInterceptor {
    private final ServerWiring wiring;
    private final DefaultCalls calls;
    private final CallIdentifier identifier;
    private final boolean followsGrpcKotlin;

    /** Whether the server's builder has admission inside this, so that every call comes to it. */
    private final boolean admissionFollows;

    /** The first chain of each method that was found to have admission. Later calls nearly always come with the same. */
    private final Map<String, ServerCallHandler<?, ?>> admittingChains = new ConcurrentHashMap<>();

    TrackingInterceptor(ServerWiring wiring, boolean admissionFollows) {
        this.wiring = wiring;
        this.calls = wiring.engine().calls();
        this.identifier = new CallIdentifier(wiring);
        this.followsGrpcKotlin = wiring.engine().following().followsGrpcKotlin();
        this.admissionFollows = admissionFollows;
    }

    private static SlotUse slotUseOf(MethodDescriptor<?, ?> method, Plan plan) {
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
        if (call instanceof TrackedCall) { // The stacks add this twice, to be sure of it.
            return next.startCall(call, headers);
        }
        CallTracer tracer = CallTracer.current();
        if (tracer != null && !tracer.isAttached()) {
            tracer.arrival.hasThread();
        }
        // A server may be built without our factory, as test transports are.
        if (tracer == null || isOfOtherResources(tracer) || isSecondStart(tracer, call, headers)) {
            ActiveCall begun = calls.beginRpc(call.getMethodDescriptor().getFullMethodName());
            CallTracer own = tracer == null ? new CallTracer(begun, null) : tracer.forAnotherStart(begun);
            Context traced = own.enclose(Context.current());
            return Contexts.interceptCall(traced, call, headers, (c, h) -> interceptCall(c, h, next));
        }
        if (tracer.isAttached()) {
            return next.startCall(call, headers);
        }
        wiring.engine().batching().calls().countServedCall();
        MethodDescriptor<Q, R> method = call.getMethodDescriptor();
        Plan plan = calls.method(method.getFullMethodName(), typeOf(method));
        identifier.atStart(tracer.active, headers);
        var tracked = new TrackedCall<>(call, headers, plan, tracer, identifier, wiring);
        tracer.active.serve(plan, slotUseOf(method, plan), tracer.madeFor(), tracked);
        ServerCallHandler<Q, R> admitting =
                admissionFollows || hasAdmission(next, method, plan) ? next : withGate(next, tracer);
        ServerCallHandler<Q, R> chain =
                followsGrpcKotlin ? CoroutineAccounting.around(admitting, tracer.active) : admitting;
        CallBudget budget = tracer.active.budget();
        if (budget == null || !budget.enforcesTimeout()) {
            return start(tracer, tracked, headers, chain);
        }
        Context timed =
                UntimedDeadlines.add(Context.current(), Deadline.after(budget.nanosLeft(), TimeUnit.NANOSECONDS));
        return Contexts.interceptCall(timed, call, headers, (same, its) -> start(tracer, tracked, headers, chain));
    }

    /** Puts the call's listeners together, and starts it through the app's interceptors. */
    private <Q, R> ServerCall.Listener<Q> start(
            CallTracer tracer, TrackedCall<Q, R> tracked, Metadata headers, ServerCallHandler<Q, R> chain) {
        CapHold caps = mayMeetCapLater(tracked) ? new CapHold(tracked.active) : null;
        DelayedListener<Q> delayed =
                caps != null || tracked.life.mayWait() ? new DelayedListener<>(wiring, tracked, caps) : null;
        tracked.delayWith(delayed);
        tracked.watchReplies();
        tracer.attach(tracked, this);
        tracked.startTimeout();
        if (delayed == null) {
            return TrackedListener.start(tracked, headers, chain, () -> {});
        }
        return delayed.start(() -> TrackedListener.start(tracked, headers, chain, delayed::endContext));
    }

    /** Who the caller is will only be known further in. */
    private boolean mayMeetCapLater(TrackedCall<?, ?> tracked) {
        OperationStats method = tracked.active.plan().stats();
        return tracked.getMethodDescriptor().getType() != MethodDescriptor.MethodType.UNARY
                && method.isTraffic()
                && !calls.callers().caps().all().isEmpty();
    }

    private boolean hasAdmission(ServerCallHandler<?, ?> chain, MethodDescriptor<?, ?> method, Plan plan) {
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
                        requireNonNull(tracer.callTrackedBy(this)).gates.reachUnknownHandler(call, headers, handler));
    }

    /** Where two {@code RpcResources} are wired to one server, the call goes to the one whose interceptor is outermost. */
    private boolean isOfOtherResources(CallTracer tracer) {
        return !tracer.isAttached() && tracer.active.calls() != calls;
    }

    /**
     * An interceptor outside this one may start a call again, as to retry it. That start is a call of its own, with a slot
     * of its own. A call that comes here again only because this was added twice is still on its way to its gate.
     */
    private boolean isSecondStart(CallTracer tracer, ServerCall<?, ?> call, Metadata headers) {
        TrackedCall<?, ?> first = tracer.callTrackedBy(this);
        return first != null
                && call.getAttributes().get(CallTracer.ATTRIBUTE) == null
                && (!first.gates.expect(headers) || first.life.isClosed());
    }
}
