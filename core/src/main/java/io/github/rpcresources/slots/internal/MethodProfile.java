package io.github.rpcresources.slots.internal;

import org.jspecify.annotations.Nullable;

/** One method's way through a pool: its method limit, and what the pool has learnt about its run time. */
public final class MethodProfile {
    private final @Nullable MethodLimit methodLimit;
    private final LatencyBaseline baseline = new LatencyBaseline();

    /** Racing updates may lose a sample, which does an estimate no harm. */
    private volatile long quickRunNanos;

    MethodProfile(@Nullable MethodLimit methodLimit) {
        this.methodLimit = methodLimit;
    }

    @Nullable
    MethodLimit methodLimit() {
        return methodLimit;
    }

    LatencyBaseline baseline() {
        return baseline;
    }

    /**
     * Returns how long the quicker calls take, or 0 if unknown. It falls fast and rises slowly, because calls are
     * refused on the strength of it.
     */
    long quickRunNanos() {
        return quickRunNanos;
    }

    void recordRun(long runNanos) {
        long before = quickRunNanos;
        quickRunNanos = Math.max(1, before + (runNanos - before) / (runNanos < before ? 4 : 16));
    }
}
