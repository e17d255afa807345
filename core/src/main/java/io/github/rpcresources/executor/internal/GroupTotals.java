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
        // A switch would load a class at first use, and one that meets a full heap as it initialises is lost for good.
        completed += outcome == Task.Outcome.COMPLETED ? 1 : 0;
        failed += outcome == Task.Outcome.FAILED ? 1 : 0;
        cancelled += outcome == Task.Outcome.CANCELLED ? 1 : 0;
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
        return throttledNanos.getOrDefault(reason, 0L) + throttledNowNanos(reason, now);
    }

    long throttledNowNanos(ThrottleReason reason, long now) {
        return reason == throttledBy ? now - heldSinceNanos : 0;
    }
}
