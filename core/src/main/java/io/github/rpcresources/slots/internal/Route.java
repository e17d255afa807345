package io.github.rpcresources.slots.internal;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One method's way through a pool: its lane, and what the pool has learnt about its run time. */
public final class Route {
    /** Below this, reading the clock twice per call would be a cost worth avoiding. */
    private static final long SHORT_RUN_NANOS = 20_000;

    private static final int SHORT_RUNS_PER_SAMPLE = 32;

    private final @Nullable Lane lane;
    private final Baseline baseline = new Baseline();

    /** Racing updates may lose a sample, which does an estimate no harm. */
    private volatile long quickRunNanos;

    Route(@Nullable Lane lane) {
        this.lane = lane;
    }

    @Nullable
    Lane lane() {
        return lane;
    }

    Baseline baseline() {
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

    /** Decides whether to time a call. Returns how many calls it will stand for, or 0 to leave it untimed. */
    int drawSampleWeight() {
        long run = quickRunNanos;
        if (run == 0 || run >= SHORT_RUN_NANOS) {
            return 1;
        }
        return ThreadLocalRandom.current().nextInt(SHORT_RUNS_PER_SAMPLE) == 0 ? SHORT_RUNS_PER_SAMPLE : 0;
    }
}
