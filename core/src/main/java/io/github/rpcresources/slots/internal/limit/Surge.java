package io.github.rpcresources.slots.internal.limit;

import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a flood from a downstream that has become slow. Both make slowed calls pile up, but only a flood multiplies the
 * arrivals. Guarded by the {@link AdaptiveLimit}.
 */
final class Surge {
    private static final double GROWTH = 2;

    /** Arrivals must also be this many standard deviations above what the calm predicts. */
    private static final double DEVIATIONS = 4;

    /** The calls that had arrived by some moment. */
    private record Count(long arrivals, long atNanos) {}

    private final IntSupplier depth;
    private long ended;

    /** The ends of the latest calm window, in which calls ran at their usual speed. */
    private @Nullable Count calmFrom;

    private @Nullable Count calmUntil;

    /** Takes the source of the number of calls that run or wait. */
    Surge(IntSupplier depth) {
        this.depth = depth;
    }

    void countEnded() {
        ended++;
    }

    void noteCalm(long now) {
        calmFrom = calmUntil;
        calmUntil = count(now);
    }

    /** Calls that were slow before the traffic rose, or that were refused, leave nothing to compare with. */
    void forget() {
        calmFrom = null;
        calmUntil = null;
    }

    /** Returns whether arrivals have multiplied since the calm. */
    boolean isUnderWay(long now) {
        if (calmFrom == null || calmUntil == null) {
            return false;
        }
        // Taken from the start of the calm, so that the calls held up by a pause are set against the gap that it left.
        double expected = (double) (calmUntil.arrivals() - calmFrom.arrivals())
                * (double) (now - calmFrom.atNanos())
                / (double) (calmUntil.atNanos() - calmFrom.atNanos());
        return (double) (count(now).arrivals() - calmFrom.arrivals())
                > GROWTH * expected + DEVIATIONS * Math.sqrt(expected);
    }

    private Count count(long now) {
        return new Count(ended + depth.getAsInt(), now);
    }
}
