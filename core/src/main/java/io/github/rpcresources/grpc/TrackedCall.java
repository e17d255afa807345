package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.DrainListener;
import io.github.rpcresources.batching.internal.ServedStream;
import io.github.rpcresources.cpu.internal.CallAccount;
import io.github.rpcresources.cpu.internal.SampledSendBilling;
import io.github.rpcresources.cpu.internal.ThreadBiller;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.MethodPlan;
import io.github.rpcresources.internal.MethodStats;
import io.grpc.Attributes;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One call as the app sees it, and the bracket that goes round each of its callbacks.
 *
 * <p>{@link #enter} and {@link #exit} are called by whichever thread is delivering callbacks, one thread at a time.
 * The methods of {@code ServerCall} come from the app, on any thread.
 */
final class TrackedCall<Q, R> extends ForwardingServerCall<Q, R> {
    private static final Attributes.Key<TrackedCall<?, ?>> KEY = Attributes.Key.create("rpc-resources-call");

    private final MethodDescriptor<Q, R> method;
    private final Engine engine;
    private final MethodPlan plan;
    private final @Nullable CallAccount account;
    private final Admission admission;
    private final AtomicBoolean ended = new AtomicBoolean();

    private ServerCall<Q, R> delegate;
    private @Nullable ServedStream batched;
    private @Nullable SampledSendBilling sends;
    private @Nullable Metadata requestHeaders;
    private volatile @Nullable Attributes attributes;

    /** Spares a look-up while the call stays on one thread. Threads may overwrite each other's, so each checks. */
    private @Nullable ThreadBiller recentBiller;

    private int depth;
    private @Nullable ThreadBiller biller;
    private int mark;

    TrackedCall(
            ServerCall<Q, R> call,
            Metadata headers,
            Engine engine,
            MethodPlan plan,
            @Nullable CallAccount account,
            AdmissionPolicy policy,
            CallTracer link) {
        this.delegate = call;
        this.requestHeaders = headers;
        this.method = BilledMarshaller.declared(call.getMethodDescriptor());
        this.engine = engine;
        this.plan = plan;
        this.account = account;
        this.admission = new Admission(this, engine.pools().server(), plan, policy, link);
        plan.stats().countStart();
    }

    /**
     * Finds the tracked call inside an interceptor's wrappers. The context is the cheap way, but an interceptor that
     * goes on asynchronously may be in another call's context by now, so that counts only if the headers are the very
     * same.
     */
    static @Nullable TrackedCall<?, ?> behind(ServerCall<?, ?> wrapped, Metadata headers) {
        TrackedCall<?, ?> guess = CallTracer.currentCall();
        TrackedCall<?, ?> found = guess != null && guess.requestHeaders == headers
                ? guess
                : wrapped.getAttributes().get(KEY);
        if (found != null) {
            found.requestHeaders = null;
        }
        return found;
    }

    /** Switches batching on, if the method has it. Call it before the app has seen the call. */
    void batch(DrainListener drains) {
        if (plan.batched() && getMethodDescriptor().getType() != MethodType.UNARY) {
            batched = ServedStream.of(engine.batching(), delegate, plan.stats().name(), drains);
            delegate = batched == null ? delegate : batched.outerCall(delegate);
        }
    }

    @Nullable
    ServedStream batched() {
        return batched;
    }

    @Override
    protected ServerCall<Q, R> delegate() {
        return delegate;
    }

    MethodStats stats() {
        return plan.stats();
    }

    Admission admission() {
        return admission;
    }

    /** Returns the call's CPU so far, or -1 if that is not known. */
    long cpuNanos() {
        return account == null ? -1 : account.measuredCpuNanos();
    }

    /** A callback, or a run of them, begins. Brackets nest, and only the outermost does anything. */
    void enter() {
        if (depth++ == 0) {
            if (account != null) {
                biller = currentBiller();
                mark = biller.enterCallback(account);
            }
            admission.callbackStarted();
        }
    }

    void exit() {
        if (--depth == 0) {
            if (batched != null) {
                batched.callbackEnded();
            }
            if (biller != null) {
                biller.exit(mark);
                biller = null;
            }
            admission.callbackEnded();
        }
    }

    private ThreadBiller currentBiller() {
        ThreadBiller recent = recentBiller;
        if (recent == null || !recent.isCurrent()) {
            recent = engine.ledger().biller();
            recentBiller = recent;
        }
        return recent;
    }

    /** The transport is done with the call. Unlike the last callback, no executor can reject this. */
    void streamClosed() {
        admission.callClosed();
        engine.closedCalls().add(() -> {
            if (!admission.isRunning()) {
                end();
            }
            return ended.get();
        });
    }

    /** Closes the call's books, after its last callback. */
    void end() {
        if (ended.getAndSet(true)) {
            return;
        }
        admission.callClosed();
        if (account != null) {
            account.end(admission.wasServed());
        }
        if (batched != null) {
            batched.end();
        }
        plan.stats().countEnd();
    }

    /** Parses a request on the call's bill. grpc-java does that between callbacks. */
    <T> T parse(Marshaller<T> marshaller, InputStream request) {
        if (account == null) {
            return marshaller.parse(request);
        }
        ThreadBiller parser = currentBiller();
        int parserMark = parser.enterCallback(account);
        try {
            T parsed = marshaller.parse(request);
            parser.exitBriefly(parserMark); // onMessage is next.
            return parsed;
        } catch (RuntimeException | Error e) {
            parser.exit(parserMark);
            throw e;
        }
    }

    @Override
    public MethodDescriptor<Q, R> getMethodDescriptor() {
        return method;
    }

    @Override
    public Attributes getAttributes() {
        Attributes known = attributes;
        if (known == null) {
            known = delegate.getAttributes().toBuilder().set(KEY, this).build();
            attributes = known;
        }
        return known;
    }

    @Override
    public void request(int count) {
        // A close takes a moment to reach the event loop, and messages read ahead must not flow meanwhile.
        if (!admission.isClosed()) {
            delegate.request(count);
        }
    }

    @Override
    public void sendMessage(R message) {
        if (account == null) {
            delegate.sendMessage(message);
            return;
        }
        if (sends == null) {
            sends = new SampledSendBilling(account);
        }
        sends.bill(currentBiller(), ServerCall::sendMessage, delegate, message);
    }

    @Override
    public void close(Status status, Metadata trailers) {
        try {
            delegate.close(status, trailers);
        } finally {
            admission.callClosed();
        }
    }

    /** Does what grpc-java does when a callback throws, for callbacks that it is not there to catch. */
    void closeAfterThrow(Status status) {
        try {
            close(status, new Metadata());
        } catch (IllegalStateException alreadyClosed) {
            // The status that the app sent first stands, as it does in stock.
        }
    }
}
