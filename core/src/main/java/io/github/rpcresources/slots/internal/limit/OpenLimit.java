package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * The limit while no bottleneck is known: the usual number of slots in use, plus a margin that doubles for as long
 * as it fills. A sudden flood could otherwise fill a slow resource with more than a deadline's worth of calls before
 * the first of them has ended. Guarded by the {@link AdaptiveLimit}.
 */
final class OpenLimit {
    /** The usual number follows the slots in use this slowly, so that a flood's onset hardly moves it. */
    private static final double MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final int MIN_MARGIN = 20;
    private static final int MIN_MARGIN_PER_CORE = 4;
    private static final int MAX_MARGIN = 1 << 24;

    private final int minMargin;
    private int margin;
    private double usual;
    private int peak;
    private int lastInUse;
    private long seenAtNanos;

    OpenLimit(double cores, long now) {
        this.minMargin = (int) Math.max(MIN_MARGIN, MIN_MARGIN_PER_CORE * cores);
        this.margin = minMargin;
        this.seenAtNanos = now;
    }

    int slots() {
        return (int) usual + margin;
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

    /** Doubles the margin, or the slots that calls have taken beyond the usual if that is more. */
    void widen(int inUse) {
        margin = (int) Math.min(MAX_MARGIN, 2 * Math.max(margin, inUse - usual));
    }

    /** Shrinks the margin towards twice what has been used of it since the last time. */
    void narrow() {
        double needed = Math.max(margin / 2.0, 2 * (peak - usual));
        margin = (int) Math.max(minMargin, Math.min(margin, needed));
        peak = 0;
    }

    /** Starts again after a time in which something else set the limit. */
    void reopen(double usualSlots, int inUse, long now) {
        usual = usualSlots;
        margin = Math.max(minMargin, inUse);
        lastInUse = inUse;
        seenAtNanos = now;
    }
}
