package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.Arrival;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.Ending;
import io.github.rpcresources.compat.internal.CancellableContexts;
import io.github.rpcresources.compat.internal.Frames;
import io.github.rpcresources.compat.internal.TotalsTracer;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call's stream tracer, and its beginning: grpc-java makes it as the call arrives, before any executor has a part in it. It
 * hears from the transport itself, which no executor can hold up or reject. It is also the way to the {@link TrackedCall}, since
 * grpc-java attaches its {@code Context} around every callback and every parse.
 */
final class CallTracer extends ServerStreamTracer implements TotalsTracer {
    static final Attributes.Key<CallTracer> ATTRIBUTE = Attributes.Key.create("rpc-resources-call");
    private static final Context.Key<CallTracer> KEY = Context.key("rpc-resources-call");

    final ActiveCall active;
    final Arrival arrival;
    final boolean isKnownToTransport;

    private final @Nullable ActiveCall madeFor;
    private volatile @Nullable TrackedCall<?, ?> call;

    // Set before the call is attached.
    private @Nullable TrafficCounters traffic;
    private @Nullable TrackingInterceptor tracker;

    /** What a stop cancels: the context that grpc-java gives the call, or its parent. Set before the call starts. */
    private @Nullable Context stoppable;

    /** The requests that came before the call reached our interceptor. */
    @GuardedBy("this")
    private int earlyRequests;

    /** The tracers of the call's other starts, which the transport does not know. Null once they have heard of its close. */
    @GuardedBy("this")
    private @Nullable List<CallTracer> otherStarts = List.of();

    /** Handing a request over publishes this. */
    private long requestBytes;

    CallTracer(ActiveCall active, @Nullable ActiveCall madeFor) {
        this(active, madeFor, false);
    }

    private CallTracer(ActiveCall active, @Nullable ActiveCall madeFor, boolean isKnownToTransport) {
        this.isKnownToTransport = isKnownToTransport;
        this.active = active;
        this.arrival = active.watch().arrival();
        this.madeFor = madeFor;
    }

    static @Nullable CallTracer current() {
        return KEY.get();
    }

    static @Nullable TrackedCall<?, ?> currentCall() {
        CallTracer tracer = current();
        return tracer == null ? null : tracer.call;
    }

    /**
     * Finds the call from inside an interceptor's wrappers. The context is the cheap way, but an interceptor that goes
     * on asynchronously may be in another call's context by now, so that counts only if the headers are the very same.
     */
    static @Nullable TrackedCall<?, ?> callBehind(ServerCall<?, ?> wrapped, Metadata headers) {
        TrackedCall<?, ?> guess = currentCall();
        if (guess != null && guess.gates.expect(headers)) {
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
    synchronized CallTracer forAnotherStart(ActiveCall again) {
        var another = new CallTracer(again, madeFor);
        if (otherStarts == null) {
            another.streamClosed(Status.CANCELLED);
        } else {
            otherStarts =
                    Stream.concat(otherStarts.stream(), Stream.of(another)).toList();
        }
        return another;
    }

    /** Returns the call, if it is this interceptor that has attached it. */
    @Nullable
    TrackedCall<?, ?> callTrackedBy(TrackingInterceptor interceptor) {
        TrackedCall<?, ?> tracked = call;
        return interceptor.equals(tracker) ? tracked : null;
    }

    boolean isAttached() {
        return call != null;
    }

    synchronized void attach(TrackedCall<?, ?> tracked, TrackingInterceptor interceptor) {
        tracker = interceptor;
        traffic = active.plan().stats().traffic();
        for (; earlyRequests > 0; earlyRequests--) {
            traffic.countMessage(-1);
        }
        if (active.life().isClosed()) {
            tracked.streamClosed(Status.Code.CANCELLED);
        }
        call = tracked;
    }

    /** Returns the size of the requests that have been parsed, or 0 if the transport does not tell. */
    long requestBytes() {
        return requestBytes;
    }

    @Override
    public Context filterContext(Context context) {
        return CancellableContexts.canBeFound() ? context.withValue(KEY, this) : enclose(context);
    }

    /** Returns a child of the context that leads to this tracer, and that a stop cancels. */
    Context enclose(Context context) {
        stoppable = context.withValue(KEY, this).withCancellation();
        return stoppable;
    }

    @Override
    public void serverCallStarted(ServerCallInfo<?, ?> info) {
        if (stoppable == null) {
            stoppable = Context.current();
        }
    }

    boolean hasCancelledContext() {
        return requireNonNull(stoppable).isCancelled();
    }

    void cancelContext(Throwable cause) {
        CancellableContexts.nearest(requireNonNull(stoppable)).cancel(cause);
    }

    @Override
    public void inboundMessageRead(int sequence, long wireBytes, long uncompressedBytes) {
        if (call != null || !noteEarlyRequest()) {
            requireNonNull(traffic).countMessage(wireBytes);
            requireNonNull(call).messageRead(sequence == 0);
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
        TrackedCall<?, ?> tracked = call;
        if (tracked != null) {
            requireNonNull(traffic).countMessage(wireBytes);
            tracked.wrote(Frames.PREFIX_BYTES + wireBytes);
        }
    }

    /** Nothing is read ahead before the call is attached, so none of these is early. */
    @Override
    public void received(int messages, int bytes) {
        requestBytes += bytes;
        TrackedCall<?, ?> tracked = call;
        if (tracked != null) {
            requireNonNull(traffic).countMessages(messages, bytes);
            tracked.messageRead(false);
        }
    }

    @Override
    public void sent(int messages, int bytes) {
        TrackedCall<?, ?> tracked = call;
        if (tracked != null) {
            requireNonNull(traffic).countMessages(messages, bytes);
            tracked.wrote((long) Frames.PREFIX_BYTES * messages + bytes);
        }
    }

    @Override
    public void streamClosed(Status status) {
        TrackedCall<?, ?> tracked;
        List<CallTracer> others;
        arrival.closed();
        synchronized (this) {
            tracked = call;
            others = otherStarts;
            otherStarts = null;
            if (tracked == null) {
                active.time().stop();
                active.life().decide(Ending.CLIENT);
                active.life().close();
            }
        }
        if (tracked != null) {
            tracked.streamClosed(status.getCode());
        }
        if (others != null && !others.isEmpty()) {
            others.forEach(other -> other.streamClosed(status));
        }
    }

    static final class Factory extends ServerStreamTracer.Factory {
        private final DefaultCalls calls;
        private final SlotHolders holders;

        Factory(DefaultCalls calls, SlotHolders holders) {
            this.calls = calls;
            this.holders = holders;
        }

        @Override
        public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
            Ledger ledger = calls.ledger();
            if (ledger.isEnabled()) {
                ledger.noteTransportThread();
            }
            var tracer = new CallTracer(calls.beginRpc(method), holders.current(), true);
            tracer.arrival.needsThread();
            return tracer;
        }
    }
}
