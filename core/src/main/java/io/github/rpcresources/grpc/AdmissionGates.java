package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.CapRefusal;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The gates of one call. There is one for each start of its handler, and an interceptor that retries starts that more
 * than once. They share the call's one slot: all open when it is granted, and none if it is refused.
 *
 * <p>A gate is added before it looks for a refusal, and a refusal is noted before it looks for gates, so neither misses
 * the other.
 */
final class AdmissionGates {
    private final TrackedCall<?, ?> tracked;
    private final CallIdentifier identifier;

    /** It leads to the earlier ones. */
    private volatile @Nullable AdmissionGate<?, ?> newest;

    private volatile @Nullable RefusalReason refusal;
    private volatile @Nullable CapRefusal overCap;
    private volatile boolean gatedBeforeUnknownHandler;

    /** What the call began with. Null once it has reached a gate. */
    private volatile @Nullable Metadata headers;

    AdmissionGates(TrackedCall<?, ?> tracked, CallIdentifier identifier, Metadata headers) {
        this.tracked = tracked;
        this.identifier = identifier;
        this.headers = headers;
    }

    /** Returns whether the call began with these very headers, and is still on its way to its first gate. */
    boolean expect(Metadata these) {
        return headers == these;
    }

    /** The call has come to the admission interceptor. */
    <Q, R> ServerCall.Listener<Q> reach(ServerCall<Q, R> call, Metadata innerHeaders, ServerCallHandler<Q, R> handler) {
        if (gatedBeforeUnknownHandler) {
            tracked.active.plan().stats().noteHiddenAdmission();
        }
        return startGate(call, innerHeaders, handler);
    }

    /** The call has passed the app's interceptors, so this sees it as its handler will. */
    private <Q, R> ServerCall.Listener<Q> startGate(
            ServerCall<Q, R> call, Metadata innerHeaders, ServerCallHandler<Q, R> handler) {
        AdmissionGate<Q, R> gate = addGate(call, innerHeaders, handler);
        gate.start();
        return gate;
    }

    /**
     * Like {@link #reach}, for a handler that may hide interceptors and even admission. A handler of one request
     * is started before the call asks for a slot anyway, so here that comes first, and shows whether a gate is needed.
     * So does any other once it is known to hide admission. If none turns up then, the call still gets a gate.
     */
    <Q, R> ServerCall.Listener<Q> reachUnknownHandler(
            ServerCall<Q, R> call, Metadata innerHeaders, ServerCallHandler<Q, R> handler) {
        boolean startsFirst =
                tracked.hasOneRequest() || tracked.active.plan().stats().hidesAdmission();
        if (!startsFirst || !isEmpty()) {
            gatedBeforeUnknownHandler = true;
            return startGate(call, innerHeaders, handler);
        }
        ServerCall.Listener<Q> started = handler.startCall(call, innerHeaders);
        if (!isEmpty() || tracked.life.isClosed()) {
            return started;
        }
        AdmissionGate<Q, R> gate = addGate(call, innerHeaders, (same, its) -> started);
        gate.startWith(started);
        return gate;
    }

    private <Q, R> AdmissionGate<Q, R> addGate(
            ServerCall<Q, R> call, Metadata innerHeaders, ServerCallHandler<Q, R> handler) {
        if (headers != null) {
            headers = null;
            identifier.afterAuthentication(tracked.active, call, innerHeaders);
            meetCaps();
        }
        synchronized (this) {
            var gate = new AdmissionGate<>(tracked, call, innerHeaders, handler, newest);
            newest = gate;
            return gate;
        }
    }

    /** The first gate closes the call as it starts, before the request has been read. */
    private void meetCaps() {
        CapRefusal over = tracked.active.plan().stats().isTraffic() ? tracked.active.meetCaps() : null;
        if (over != null) {
            overCap = over;
            refusal = over.reason();
            tracked.life.turnAway();
        }
    }

    /** Returns null unless a cap has refused the call. */
    @Nullable
    CapRefusal overCap() {
        return overCap;
    }

    boolean isEmpty() {
        return newest == null;
    }

    private Stream<AdmissionGate<?, ?>> newestFirst() {
        return Stream.iterate(newest, Objects::nonNull, gate -> gate.earlier);
    }

    void ask() {
        requireNonNull(newest).ask();
    }

    /** Returns why the call was refused, if it was. */
    @Nullable
    RefusalReason refusal() {
        return refusal;
    }

    /** Closes each start in turn, until an interceptor lets one close the call. */
    void refuse(RefusalReason reason) {
        refusal = reason;
        for (var gate = newest; gate != null; gate = gate.earlier) {
            gate.close(reason);
            if (tracked.life.isClosed()) {
                return;
            }
        }
    }

    boolean isHolding() {
        for (var gate = newest; gate != null; gate = gate.earlier) {
            if (gate.isHolding()) {
                return true;
            }
        }
        return false;
    }

    /** Opens them in the order in which they were started. */
    void release() {
        releaseUpTo(newest);
    }

    private static void releaseUpTo(@Nullable AdmissionGate<?, ?> gate) {
        if (gate != null) {
            releaseUpTo(gate.earlier);
            gate.release();
        }
    }

    boolean wereReachedInACallback() {
        return newestFirst().allMatch(AdmissionGate::wasReachedInACallback);
    }

    boolean failedToStartWith(Throwable thrown) {
        return newestFirst().anyMatch(gate -> gate.failedToStartWith(thrown));
    }
}
