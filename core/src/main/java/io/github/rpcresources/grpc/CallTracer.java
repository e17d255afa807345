package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.cpu.internal.Ledger;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * A call's stream tracer. It hears from the transport itself, which no executor can hold up or reject. It is also the
 * way to the {@link ServedCall}: grpc-java makes it first, and attaches its {@code Context} around every callback and
 * every parse.
 */
final class CallTracer extends ServerStreamTracer {
    static final Attributes.Key<CallTracer> ATTRIBUTE = Attributes.Key.create("rpc-resources-call");
    private static final Context.Key<CallTracer> KEY = Context.key("rpc-resources-call");

    private final @Nullable ActiveCall madeFor;
    private final long arrivedAtNanos = System.nanoTime();
    private volatile @Nullable ServedCall call;

    /** Set before the call is attached. */
    private @Nullable TrackingInterceptor tracker;

    /** The parent of the context that grpc-java gives the call, and the only way to cancel that. Set before the call starts. */
    private Context.@Nullable CancellableContext cancellable;

    // What happened before the call reached our interceptor.
    @GuardedBy("this")
    private int earlyRequests;

    @GuardedBy("this")
    private boolean closed;

    /** The first in a list of the tracers of the call's other starts, which the transport does not know. */
    @GuardedBy("this")
    private @Nullable CallTracer otherStart;

    /** Handing a request over publishes this. */
    private long requestBytes;

    CallTracer(@Nullable ActiveCall madeFor) {
        this.madeFor = madeFor;
    }

    static @Nullable CallTracer current() {
        return KEY.get();
    }

    static @Nullable ServedCall currentCall() {
        CallTracer tracer = current();
        return tracer == null ? null : tracer.call;
    }

    /**
     * Finds the call from inside an interceptor's wrappers. The context is the cheap way, but an interceptor that goes
     * on asynchronously may be in another call's context by now, so that counts only if the headers are the very same.
     */
    static @Nullable ServedCall callBehind(ServerCall<?, ?> wrapped, Metadata headers) {
        ServedCall guess = currentCall();
        if (guess != null && guess.hasHeaders(headers)) {
            return guess;
        }
        CallTracer tracer = wrapped.getAttributes().get(ATTRIBUTE);
        return tracer == null ? null : tracer.call;
    }

    /** Returns the slot's holder that made this call, in process, if one did. */
    @Nullable
    ActiveCall madeFor() {
        return madeFor;
    }

    /** Returns a tracer for one more start of the same call. It hears when the stream closes. */
    synchronized CallTracer forAnotherStart() {
        var another = new CallTracer(madeFor);
        another.inherit(closed, otherStart);
        otherStart = another;
        return another;
    }

    private synchronized void inherit(boolean streamClosed, @Nullable CallTracer rest) {
        closed = streamClosed;
        otherStart = rest;
    }

    void setTracker(TrackingInterceptor interceptor) {
        tracker = interceptor;
    }

    /** Returns the call, if it is this interceptor that has attached it. */
    @Nullable
    ServedCall callTrackedBy(TrackingInterceptor interceptor) {
        ServedCall served = call;
        return interceptor.equals(tracker) ? served : null;
    }

    boolean isAttached() {
        return call != null;
    }

    synchronized void attach(ServedCall served) {
        for (; earlyRequests > 0; earlyRequests--) {
            served.received.count(-1);
        }
        if (closed) {
            served.streamClosed();
        }
        call = served;
    }

    /** Returns the size of the requests that have been parsed, or 0 if the transport does not tell. */
    long requestBytes() {
        return requestBytes;
    }

    @Override
    public Context filterContext(Context context) {
        cancellable = context.withValue(KEY, this).withCancellation();
        return cancellable;
    }

    /** Returns how long ago the call arrived, its wait for the app's executor included. */
    long ageNanos() {
        return System.nanoTime() - arrivedAtNanos;
    }

    boolean hasCancelledContext() {
        return requireNonNull(cancellable).isCancelled();
    }

    void cancelContext(Throwable cause) {
        requireNonNull(cancellable).cancel(cause);
    }

    @Override
    public void inboundMessageRead(int sequence, long wireBytes, long uncompressedBytes) {
        if (call != null || !noteEarlyRequest()) {
            requireNonNull(call).received.count(wireBytes);
        }
    }

    /** The in-process transport reports a request as the client sends it. */
    private synchronized boolean noteEarlyRequest() {
        earlyRequests += call == null ? 1 : 0;
        return call == null;
    }

    @Override
    public void inboundUncompressedSize(long bytes) {
        requestBytes += bytes;
    }

    @Override
    public void outboundMessageSent(int sequence, long wireBytes, long uncompressedBytes) {
        ServedCall served = call;
        if (served != null) {
            served.sent.count(wireBytes);
        }
    }

    @Override
    public void streamClosed(Status status) {
        ServedCall served;
        CallTracer other;
        synchronized (this) {
            served = call;
            other = otherStart;
            closed = true;
        }
        if (served != null) {
            served.streamClosed();
        }
        if (other != null) {
            other.streamClosed(status);
        }
    }

    static final class Factory extends ServerStreamTracer.Factory {
        private final Ledger ledger;
        private final SlotHolders holders;

        Factory(Ledger ledger, SlotHolders holders) {
            this.ledger = ledger;
            this.holders = holders;
        }

        @Override
        public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
            if (ledger.isEnabled()) {
                ledger.noteTransportThread();
            }
            return new CallTracer(holders.current());
        }
    }
}
