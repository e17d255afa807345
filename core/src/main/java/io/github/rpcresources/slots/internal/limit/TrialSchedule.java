package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/** Spaces trials out, since each delays calls or costs throughput. Guarded by the {@link AdaptiveLimit}. */
final class TrialSchedule {
    private static final long MIN_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int RUNS_PER_PERIOD = 50;

    /** A trial for which there is a reason comes this many times sooner. */
    private static final int HURRY = 5;

    private static final int MAX_DOUBLINGS = 6;

    private long endedAtNanos;
    private long periodNanos;
    private int fruitless;

    TrialSchedule(long now) {
        this.endedAtNanos = now;
    }

    boolean isDue(boolean hurry, long now) {
        return now - endedAtNanos >= (hurry ? periodNanos / HURRY : periodNanos);
    }

    void noteEnd(long typicalRunNanos, long now) {
        endedAtNanos = now;
        periodNanos = Math.max(MIN_PERIOD_NANOS, RUNS_PER_PERIOD * typicalRunNanos);
    }

    /** Each trial running that proves nothing doubles the time until the next. */
    void backOff() {
        periodNanos <<= Math.min(fruitless++, MAX_DOUBLINGS);
    }

    /** Allows a trial at any time, for whatever comes next is news. */
    void reset() {
        periodNanos = 0;
        fruitless = 0;
    }
}
