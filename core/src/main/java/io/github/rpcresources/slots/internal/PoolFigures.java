package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.RefusalReason;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pool's limit at one moment, and its totals since startup, as advice and the history need them.
 *
 * @param limit null if there is none
 * @param foundFull arrivals that found every slot taken under a limit that may refuse, while limits were enforced
 * @param waitedForThread arrivals that waited long for a thread, be that in the pool's queue
 */
public record PoolFigures(
        @Nullable Integer limit,
        long waited,
        long foundFull,
        Map<RefusalReason, Long> rejectedByReason,

        long waitedForThread,
        long arrivals) {

    public long rejected() {
        return rejectedByReason.values().stream().mapToLong(Long::longValue).sum();
    }

    public long rejected(RefusalReason reason) {
        return rejectedByReason.getOrDefault(reason, 0L);
    }

    /** Returns the refusals less those of {@code tryAcquire}, whose callers expect them. */
    public long turnedAway() {
        return rejected() - rejected(RefusalReason.NO_FREE_SLOT);
    }
}
