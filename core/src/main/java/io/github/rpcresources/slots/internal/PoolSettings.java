package io.github.rpcresources.slots.internal;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An immutable copy of {@link SlotConfig}, and the queue's time scales, which all follow from the max wait. */
record PoolSettings(
        @Nullable Integer fixedLimit,
        boolean adaptive,
        int queueCapacity,
        long queueBytes,
        Duration maxWait,
        boolean enforce) {

    static PoolSettings of(SlotConfig options) {
        return new PoolSettings(
                options.limit(),
                options.isAdaptive(),
                options.queueCapacity(),
                options.queueBytes(),
                options.maxWait(),
                options.enforce());
    }

    boolean limited() {
        return adaptive || fixedLimit != null;
    }

    String mode() {
        if (adaptive) {
            return "adaptive";
        }
        return fixedLimit != null ? "fixed" : "unlimited";
    }

    long maxWaitNanos() {
        return maxWait.toNanos();
    }

    /** Returns the wait that is acceptable for good: CoDel's target. */
    long targetWaitNanos() {
        return maxWaitNanos() / 50;
    }

    /** Returns the span over which a queue's growth is judged: CoDel's interval. */
    long overloadIntervalNanos() {
        return maxWaitNanos() / 10;
    }

    /** Returns the wait after which a waiter gets turns ahead of more important ones. */
    long overdueNanos() {
        return maxWaitNanos() / 4;
    }

    @Override
    public String toString() {
        return "limit " + (fixedLimit != null ? fixedLimit.toString() : mode()) + ", queue capacity " + queueCapacity
                + ", queue bytes " + queueBytes + ", max wait " + maxWait.toMillis() + "ms, enforce " + enforce;
    }
}
