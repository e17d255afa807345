package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * The limit while no bottleneck is known: the usual number of slots in use, plus an allowance that doubles for as long
 * as it fills. A sudden flood could otherwise fill a slow resource with more than a deadline's worth of calls before
 * the first of them has ended. Guarded by the {@link AdaptiveLimit}.
 */
final class Gate {
    /** The usual number follows the slots in use this slowly, so that a flood's onset hardly moves it. */
    private static final double MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final int MIN_ALLOWANCE = 20;
    private static final int MIN_ALLOWANCE_PER_CORE = 4;
    private static final int MAX_ALLOWANCE = 1 << 24;

    private final int minAllowance;
    private int allowance;
    private double usual;
    private int peak;
    private int lastInUse;
    private long seenAtNanos;

    Gate(double cores, long now) {
        this.minAllowance = (int) Math.max(MIN_ALLOWANCE, MIN_ALLOWANCE_PER_CORE * cores);
        this.allowance = minAllowance;
        this.seenAtNanos = now;
    }

    int slots() {
        return (int) usual + allowance;
    }

    double usual() {
        return usual;
    }

    /** Any rise since the last look may have come only just now, so it counts from the next. */
    void observe(int inUse, long now) {
        usual += (Math.min(inUse, lastInUse) - usual) * Math.min(1, (double) (now - seenAtNanos) / MEMORY_NANOS);
        peak = Math.max(peak, inUse);
        lastInUse = inUse;
        seenAtNanos = now;
    }

    /** Doubles the allowance, or the slots that calls have taken beyond the usual if that is more. */
    void widen(int inUse) {
        allowance = (int) Math.min(MAX_ALLOWANCE, 2 * Math.max(allowance, inUse - usual));
    }

    /** Shrinks the allowance towards twice what has been used of it since the last time. */
    void narrow() {
        double needed = Math.max(allowance / 2.0, 2 * (peak - usual));
        allowance = (int) Math.max(minAllowance, Math.min(allowance, needed));
        peak = 0;
    }

    /** Starts again after a time in which something else set the limit. */
    void reopen(double usualSlots, int inUse, long now) {
        usual = usualSlots;
        allowance = Math.max(minAllowance, inUse);
        lastInUse = inUse;
        seenAtNanos = now;
    }
}
