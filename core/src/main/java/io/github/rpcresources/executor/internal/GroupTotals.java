package io.github.rpcresources.executor.internal;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has happened in one group since startup. Guarded by the dispatcher's lock. */
final class GroupTotals {
    long completed;
    long failed;
    long cancelled;
    long rejected;
    long overruns;
    long unmeasuredTasks;
    long cpuNanos;
    long allocatedBytes;

    private final Map<HoldReason, Long> heldNanos = new EnumMap<>(HoldReason.class);
    private @Nullable HoldReason heldBy;
    private long heldSinceNanos;

    void count(Task.Outcome outcome) {
        switch (outcome) {
            case COMPLETED -> completed++;
            case FAILED -> failed++;
            case CANCELLED -> cancelled++;
        }
    }

    /** Notes what holds the group back from now on. */
    void hold(@Nullable HoldReason reason, long now) {
        if (reason != heldBy) {
            if (heldBy != null) {
                heldNanos.put(heldBy, heldNanos(heldBy, now));
            }
            heldBy = reason;
            heldSinceNanos = now;
        }
    }

    @Nullable
    HoldReason heldBy() {
        return heldBy;
    }

    long heldNanos(HoldReason reason, long now) {
        return heldNanos.getOrDefault(reason, 0L) + (reason == heldBy ? now - heldSinceNanos : 0);
    }
}
