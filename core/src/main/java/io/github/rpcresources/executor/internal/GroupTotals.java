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

    private final Map<ThrottleReason, Long> throttledNanos = new EnumMap<>(ThrottleReason.class);
    private @Nullable ThrottleReason throttledBy;
    private long heldSinceNanos;

    void count(Task.Outcome outcome) {
        switch (outcome) {
            case COMPLETED -> completed++;
            case FAILED -> failed++;
            case CANCELLED -> cancelled++;
        }
    }

    /** Notes what holds the group back from now on. */
    void hold(@Nullable ThrottleReason reason, long now) {
        if (reason != throttledBy) {
            if (throttledBy != null) {
                throttledNanos.put(throttledBy, throttledNanos(throttledBy, now));
            }
            throttledBy = reason;
            heldSinceNanos = now;
        }
    }

    @Nullable
    ThrottleReason throttledBy() {
        return throttledBy;
    }

    long throttledNanos(ThrottleReason reason, long now) {
        return throttledNanos.getOrDefault(reason, 0L) + (reason == throttledBy ? now - heldSinceNanos : 0);
    }
}
