package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.BatchedStream;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.StreamTurns;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.MessageCounter;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import java.io.InputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts that adapt one gRPC call to its {@link ActiveCall}. It puts them together, and is what the tracer, the
 * marshaller and the innermost interceptor find the call by. From the outside in they are: a {@link DelayedListener} if
 * the call may have to wait, a {@link PacedListener} if its messages may, the {@link TrackedCall} and its {@link TrackedListener}, the app's interceptors, and the
 * {@link AdmissionGate}.
 */
final class ServedCall {
    final MessageCounter received;
    final MessageCounter sent;

    private final ServerWiring wiring;
    private final CallTracer tracer;
    private final TrackedCall<?, ?> tracked;
    private final @Nullable DelayedListener<?> delayed;
    private final AdmissionGates gates;
    private final boolean paced;
    private volatile boolean gatedBeforeUnknownHandler;

    /** Null once the call has reached its gate. */
    private volatile @Nullable Metadata headers;

    private ServedCall(
            ServerWiring wiring,
            CallTracer tracer,
            TrackedCall<?, ?> tracked,
            @Nullable DelayedListener<?> delayed,
            AdmissionGates gates,
            boolean paced,
            Metadata headers) {
        this.received = tracked.active.plan().stats().newMessageCounter();
        this.sent = tracked.active.plan().stats().newMessageCounter();
        this.wiring = wiring;
        this.tracer = tracer;
        this.tracked = tracked;
        this.delayed = delayed;
        this.gates = gates;
        this.paced = paced;
        this.headers = headers;
    }

    static <Q, R> ServerCall.Listener<Q> start(
            ServerWiring wiring,
            CallTracer tracer,
            TrackedCall<Q, R> tracked,
            ServerCall<Q, R> call,
            Metadata headers,
            ServerCallHandler<Q, R> next) {
        Deadline deadline = tracked.enforcedDeadline();
        if (deadline == null) {
            return assemble(wiring, tracer, tracked, call, headers, next);
        }
        Context timed = UntimedDeadlines.add(Context.current(), deadline);
        return Contexts.interceptCall(
                timed, call, headers, (same, its) -> assemble(wiring, tracer, tracked, call, headers, next));
    }

    private static <Q, R> ServerCall.Listener<Q> assemble(
            ServerWiring wiring,
            CallTracer tracer,
            TrackedCall<Q, R> tracked,
            ServerCall<Q, R> call,
            Metadata headers,
            ServerCallHandler<Q, R> next) {
        ActiveCall active = tracked.active;
        var gates = new AdmissionGates(active.life());
        DelayedListener<Q> delayed =
                active.life().mayWait() ? new DelayedListener<>(wiring, tracked, call, gates) : null;
        StreamTurns turns = delayed == null ? null : active.life().pace();
        PacedListener<Q> paced = delayed == null || turns == null
                ? null
                : new PacedListener<>(
                        tracked,
                        turns,
                        delayed::hasStartedHandler,
                        task -> wiring.resumer().resume(call, task));
        var served = new ServedCall(wiring, tracer, tracked, delayed, gates, paced != null, headers);
        tracer.attach(served);
        tracked.startTimeout();
        ServerCallHandler<Q, R> chain =
                wiring.engine().following().followsGrpcKotlin() ? CoroutineAccounting.around(next, active) : next;
        if (delayed == null) {
            return TrackedListener.start(tracked, headers, chain, () -> {});
        }
        return delayed.start(() -> {
            ServerCall.Listener<Q> listener = TrackedListener.start(tracked, headers, chain, delayed::endContext);
            return paced == null ? listener : paced.start(listener);
        });
    }

    ActiveCall active() {
        return tracked.active;
    }

    boolean hasHeaders(Metadata these) {
        return headers == these;
    }

    /** The call has come to the admission interceptor. */
    <Q, R> ServerCall.Listener<Q> reachAdmission(
            ServerCall<Q, R> call, Metadata innerHeaders, ServerCallHandler<Q, R> handler) {
        if (gatedBeforeUnknownHandler) {
            tracked.active.plan().stats().noteHiddenAdmission();
        }
        return startGate(call, innerHeaders, handler);
    }

    /** The call has passed the app's interceptors, so this sees it as its handler will. */
    private <Q, R> ServerCall.Listener<Q> startGate(
            ServerCall<Q, R> call, Metadata innerHeaders, ServerCallHandler<Q, R> handler) {
        BatchedStream batched = gates.isEmpty() ? tracked.batched : null;
        AdmissionGate<Q> gate = addGate(call, innerHeaders, () -> {
            if (batched != null) {
                batched.startReadingAhead();
            }
            return handler.startCall(call, innerHeaders);
        });
        gate.start();
        return gate;
    }

    /**
     * Like {@link #startGate}, for a handler that may hide interceptors and even admission. A handler of one request
     * is started before the call asks for a slot anyway, so here that comes first, and shows whether a gate is needed.
     * So does any other once it is known to hide admission. If none turns up then, the call still gets a gate.
     */
    <Q, R> ServerCall.Listener<Q> startUnknownHandler(
            ServerCall<Q, R> call, Metadata innerHeaders, ServerCallHandler<Q, R> handler) {
        boolean startsFirst = tracked.getMethodDescriptor().getType().clientSendsOneMessage()
                || tracked.active.plan().stats().hidesAdmission();
        if (!startsFirst || !gates.isEmpty()) {
            gatedBeforeUnknownHandler = true;
            return startGate(call, innerHeaders, handler);
        }
        ServerCall.Listener<Q> started = handler.startCall(call, innerHeaders);
        if (!gates.isEmpty() || tracked.active.life().isClosed()) {
            return started;
        }
        AdmissionGate<Q> gate = addGate(call, innerHeaders, () -> started);
        gate.startWith(started);
        return gate;
    }

    private <Q, R> AdmissionGate<Q> addGate(
            ServerCall<Q, R> call, Metadata innerHeaders, Supplier<ServerCall.Listener<Q>> handlerStart) {
        if (headers != null) {
            headers = null;
            identify(call, innerHeaders);
        }
        var gate = new AdmissionGate<Q>(
                tracked.active,
                gates,
                tracked.getMethodDescriptor().getType().clientSendsOneMessage(),
                tracer::requestBytes,
                delayed,
                delayed == null ? () -> false : delayed::holdsTheHalfClose,
                reason -> wiring.refusals().close(call, reason),
                handlerStart);
        gates.add(gate);
        return gate;
    }

    /** Fixes the call's caller and priority. */
    private void identify(ServerCall<?, ?> call, Metadata innerHeaders) {
        ActiveCall active = tracked.active;
        wiring.callers().afterAuthentication(active, call, innerHeaders);
        if (wiring.selectsPriorityOf(active.plan())) {
            wiring.priorities().select(active, call, innerHeaders);
        }
    }

    /** Parses a request on the call's account. grpc-java does that between callbacks. */
    <T> T parse(Marshaller<T> marshaller, InputStream request) {
        Ledger ledger = wiring.engine().ledger();
        if (!ledger.isEnabled()) {
            return parseToKeep(marshaller, request);
        }
        AccountStack accountStack = ledger.accountStack();
        int mark = accountStack.enterCallback(tracked.active);
        try {
            T parsed = parseToKeep(marshaller, request);
            accountStack.exitBriefly(mark); // onMessage is next.
            return parsed;
        } catch (RuntimeException | Error e) {
            accountStack.exit(mark);
            throw e;
        }
    }

    private <T> T parseToKeep(Marshaller<T> marshaller, InputStream request) {
        return delayed == null || (delayed.isPassingThrough() && !paced)
                ? marshaller.parse(request)
                : BufferedRequestStream.parseToKeep(marshaller, request);
    }

    void streamClosed() {
        tracked.streamClosed();
    }
}
