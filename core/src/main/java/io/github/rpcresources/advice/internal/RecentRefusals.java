package io.github.rpcresources.advice.internal;

import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.util.internal.Durations;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;

/** A pool's refusals of the last minute, and what its queue had to do with them. */
final class RecentRefusals {
    private final DefaultSlotPool pool;
    private final Map<RefusalReason, Rate> byReason = new EnumMap<>(RefusalReason.class);

    RecentRefusals(DefaultSlotPool pool, SlidingWindows windows) {
        this.pool = pool;
        for (RefusalReason reason : EnumSet.complementOf(EnumSet.of(RefusalReason.NO_FREE_SLOT))) {
            byReason.put(reason, windows.rate(() -> pool.figures().rejected(reason)));
        }
    }

    long count() {
        return byReason.values().stream().mapToLong(Rate::growth).sum();
    }

    String describe(long arrivals) {
        return count() + " of " + arrivals + " arrivals were refused, mostly because "
                + Rate.fastestOf(byReason).description() + ".";
    }

    /** Returns a further sentence, with a space before it, if a setting of the server's queue did the refusing. */
    String queueRemedy() {
        return switch (Rate.fastestOf(byReason)) {
            case QUEUE_FULL, EVICTED ->
                " If they come in short bursts, raise rpc-resources.slots.queue-capacity from "
                        + pool.settings().queueCapacity() + ", or slots.queue-bytes for large requests.";
            case MAX_WAIT ->
                " If callers can wait longer, raise rpc-resources.slots.max-wait from "
                        + Durations.format(pool.settings().maxWait()) + ".";
            case DEADLINE, OVERLOAD, NO_FREE_SLOT, SHUTDOWN -> "";
        };
    }
}
