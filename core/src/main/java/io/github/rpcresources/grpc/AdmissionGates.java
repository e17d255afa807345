package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.CallLife;
import io.github.rpcresources.slots.RefusalReason;
import java.util.List;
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
    private final CallLife admission;
    private volatile List<AdmissionGate<?>> newestFirst = List.of();
    private volatile @Nullable RefusalReason refusal;

    AdmissionGates(CallLife admission) {
        this.admission = admission;
    }

    synchronized void add(AdmissionGate<?> gate) {
        newestFirst = isEmpty()
                ? List.of(gate)
                : Stream.concat(Stream.of(gate), newestFirst.stream()).toList();
    }

    boolean isEmpty() {
        return newestFirst.isEmpty();
    }

    void ask() {
        newestFirst.get(0).ask();
    }

    /** Returns why the call was refused, if it was. */
    @Nullable
    RefusalReason refusal() {
        return refusal;
    }

    /** Closes each start in turn, until an interceptor lets one close the call. */
    void refuse(RefusalReason reason) {
        refusal = reason;
        for (AdmissionGate<?> gate : newestFirst) {
            gate.close(reason);
            if (admission.isClosed()) {
                return;
            }
        }
    }

    boolean isHolding() {
        for (AdmissionGate<?> gate : newestFirst) {
            if (gate.isHolding()) {
                return true;
            }
        }
        return false;
    }

    /** Opens them in the order in which they were started. */
    void release() {
        List<AdmissionGate<?>> gates = newestFirst;
        for (int i = gates.size() - 1; i >= 0; i--) {
            gates.get(i).release();
        }
    }

    boolean wereReachedInACallback() {
        return newestFirst.stream().allMatch(AdmissionGate::wasReachedInACallback);
    }

    boolean failedToStartWith(Throwable thrown) {
        return newestFirst.stream().anyMatch(gate -> gate.failedToStartWith(thrown));
    }
}
