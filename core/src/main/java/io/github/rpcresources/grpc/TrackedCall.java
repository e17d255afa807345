package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.ServedStream;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.ClosedCalls;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.SampledSendBilling;
import io.github.rpcresources.internal.Engine;
import io.grpc.Attributes;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** One call as the app's interceptors see it. It tells the {@link ActiveCall} what the app does, on any thread. */
final class TrackedCall<Q, R> extends ForwardingServerCall<Q, R> {
    final ActiveCall active;
    final DrainBracket drains;
    final @Nullable ServedStream batched;

    private final Ledger ledger;
    private final ClosedCalls closedCalls;
    private final ServerCall<Q, R> delegate;
    private final MethodDescriptor<Q, R> method;
    private final CallTracer tracer;

    private @Nullable SampledSendBilling sends;

    /** Counts no further than it must to tell one from more. A race costs a spare request at most. */
    private int requested;

    /** Only advice depends on it, so a stale value does no harm. */
    private boolean answered;

    /** Set before the app or the tracer can reach this. */
    private @Nullable PacedListener<Q> pacer;

    private volatile @Nullable Attributes attributes;

    /** grpc-java closes the stream beneath a callback that throws, and then ignores the app. So does this. */
    private volatile boolean closedAfterThrow;

    TrackedCall(ServerCall<Q, R> call, ActiveCall active, Engine engine, CallTracer tracer) {
        this.active = active;
        this.drains = new DrainBracket(active);
        this.ledger = engine.ledger();
        this.closedCalls = engine.closedCalls();
        this.method = BilledMarshaller.declared(call.getMethodDescriptor());
        this.tracer = tracer;
        this.batched = active.plan().batched() && method.getType() != MethodType.UNARY
                ? ServedStream.of(engine.batching(), call, active.plan().stats().name(), drains)
                : null;
        this.delegate = batched == null ? call : batched.outerCall(call);
    }

    @Override
    protected ServerCall<Q, R> delegate() {
        return delegate;
    }

    @Override
    public MethodDescriptor<Q, R> getMethodDescriptor() {
        return method;
    }

    /** Adds the way back to this call, for an interceptor that has left its {@code Context}. */
    @Override
    public Attributes getAttributes() {
        Attributes known = attributes;
        if (known == null) {
            known = delegate.getAttributes().toBuilder()
                    .set(CallTracer.ATTRIBUTE, tracer)
                    .build();
            attributes = known;
        }
        return known;
    }

    @Override
    public void request(int count) {
        // A close takes a moment to reach the event loop, and messages read ahead must not flow meanwhile.
        if (!active.admission().isClosed()) {
            if (requested < 2) {
                requested += Math.min(count, 2);
            }
            if (pacer == null) {
                delegate.request(count);
            } else {
                pacer.demand.request(count);
            }
        }
    }

    /** Puts a pacer in charge of the call's demand. */
    void paceWith(PacedListener<Q> listener) {
        pacer = listener;
    }

    void requestFromTransport(int count) {
        delegate.request(count);
    }

    long requestBytes() {
        return tracer.requestBytes();
    }

    boolean wantsOnlyOneMessage() {
        return requested == 1 && !active.admission().isClosed();
    }

    @Override
    public void sendHeaders(Metadata headers) {
        answered = true;
        active.aboutToAnswer();
        if (!closedAfterThrow) {
            delegate.sendHeaders(headers);
        }
    }

    @Override
    public void sendMessage(R message) {
        if (closedAfterThrow) {
            return;
        }
        if (!ledger.isEnabled()) {
            delegate.sendMessage(message);
            return;
        }
        if (sends == null) {
            sends = new SampledSendBilling(active);
        }
        sends.bill(ledger.biller(), ServerCall::sendMessage, delegate, message);
    }

    @Override
    public void close(Status status, Metadata trailers) {
        if (closedAfterThrow) {
            return;
        }
        if (!answered) {
            active.aboutToAnswer();
        }
        active.aboutToClose();
        try {
            delegate.close(status, trailers);
        } finally {
            active.closeByApp();
        }
    }

    /** Does what grpc-java does when a callback throws, for callbacks that it is not there to catch. */
    void closeAfterThrow(Status status) {
        try {
            close(status, new Metadata());
            closedAfterThrow = true;
        } catch (IllegalStateException alreadyClosed) {
            // The status that the app sent first stands, as it does in stock.
        }
    }

    /** Treats a throw from a callback that was held and replayed as grpc-java would have. */
    void closeAfterReplayThrew(Throwable thrown) {
        closeAfterThrow(Status.UNKNOWN
                .withDescription("Application error processing RPC")
                .withCause(thrown));
    }

    void log(@Nullable Throwable thrown) {
        if (thrown != null) {
            System.getLogger(GrpcResources.class.getName())
                    .log(Level.ERROR, "A callback of " + active.plan().stats().name() + " threw", thrown);
        }
    }

    /** Treats a throw as grpc-java's executor does: an {@code Error} goes on to the thread's own handler. */
    void logOrThrow(@Nullable Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        log(thrown);
    }

    /** The transport is done with the call. Unlike the last callback, no executor can reject this. */
    void streamClosed() {
        if (!answered) {
            active.noteUnanswered();
        }
        active.close();
        if (pacer != null) {
            pacer.endParkedTurnIfClosed();
        }
        closedCalls.add(active);
    }

    void finish() {
        if (batched != null) {
            batched.end();
        }
        closedCalls.remove(active);
        active.finish();
    }
}
