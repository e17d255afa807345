package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * Notices the onset of a flood on one method, sooner than a {@link Trial} can prove a bottleneck. A <em>surge</em> is more than
 * twice the usual traffic. It is <em>suspect</em> once its calls slow down while more important ones may be at risk.
 *
 * <p>Both last until the method is no longer full, since a cut that helps takes their signs away. They are written under the
 * lock of the {@link AdaptiveLimit}, and read without it.
 */
final class FloodWatch {
    private static final double SURGE = 2;

    /** The usual rate is an average over about this long. */
    private static final long MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private double usualRate;
    private double usualNanos;
    private double surplusCalls;
    private long lookedAtNanos;
    private double suspectedAtRunning;
    private boolean tried;
    private volatile boolean surge;
    private volatile boolean suspect;

    /** Learns what is usual from a round, which took this long, and in which the method was not full. */
    void noteCalm(Round round, long spanNanos) {
        usualRate += (round.rate() - usualRate) * Math.min(1, (double) spanNanos / MEMORY_NANOS);
        usualNanos = round.meanNanos();
    }

    /** Returns how long calls took before the surge, or 0 if that is unknown. */
    double usualNanos() {
        return usualNanos;
    }

    /** Counts the calls that have found the method full since this was last called. */
    void countHeldBack(int calls, long now) {
        double usual = surplusCalls > 0 ? usualRate * (double) (now - lookedAtNanos) : 0;
        surplusCalls = Math.max(0, surplusCalls + calls - SURGE * usual);
        lookedAtNanos = now;
        if (surplusCalls > Allowance.MARGIN) {
            surge = true;
        }
    }

    void suspect(double running) {
        suspectedAtRunning = running;
        suspect = true;
    }

    /** Notes a round that was no slower than the baseline. With twice the calls at once, that clears the suspicion. */
    void noteFast(Round round) {
        if (usualNanos == 0) {
            // The first round is the baseline, so it cannot have been slower.
            suspectedAtRunning = Math.max(suspectedAtRunning, round.mostRunning());
            usualNanos = round.meanNanos();
        } else if (suspect && round.running() >= SURGE * suspectedAtRunning) {
            usualNanos = round.meanNanos();
            suspect = false;
        }
    }

    void noteVerdict() {
        tried = true;
    }

    /** Returns whether a trial has come to a verdict since the method became full. */
    boolean isTried() {
        return tried;
    }

    void reset() {
        surplusCalls = 0;
        tried = false;
        surge = false;
        suspect = false;
    }

    boolean isSurge() {
        return surge;
    }

    boolean awaitsTrial() {
        return suspect && !tried;
    }

    boolean isSuspect() {
        return suspect;
    }
}
