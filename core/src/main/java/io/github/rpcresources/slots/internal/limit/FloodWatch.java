package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * Notices the onset of a flood on one method, sooner than a {@link Trial} can prove a bottleneck. A <em>surge</em> is more than
 * twice the usual traffic. It is <em>suspect</em> once its calls slow down while more important ones may be at risk, and is
 * <em>cleared</em> if those turn out not to be.
 *
 * <p>All of that lasts until the method is no longer full, since a cut that helps takes the signs away. It is written under the
 * lock of the {@link AdaptiveLimit}, and read without it.
 */
final class FloodWatch {
    private static final double SURGE = 2;

    /** The usual rate is an average over about this long. A suspicion lasts at least as long. */
    private static final long MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** How long a suspicion lasts if no important call bears it out or shows it to be wrong. */
    private static final long DOUBT_NANOS = TimeUnit.SECONDS.toNanos(3);

    private double usualRate;
    private double usualNanos;
    private double surplusCalls;
    private long lookedAtNanos;
    private long suspectedAtNanos;
    private boolean borneOut;
    private boolean cleared;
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

    void suspect(long now) {
        suspectedAtNanos = now;
        suspect = true;
    }

    long suspectedAtNanos() {
        return suspectedAtNanos;
    }

    /** Notes that more important calls are slowed. */
    void bearOut() {
        borneOut = suspect;
        cleared = false;
    }

    /**
     * Clears a suspicion that nothing has borne out in time.
     *
     * @param refuted whether a more important call has started since, and was not slowed
     */
    void review(boolean refuted, long now) {
        if (!borneOut && now - suspectedAtNanos > (refuted ? MEMORY_NANOS : DOUBT_NANOS)) {
            suspect = false;
            cleared = true;
        }
    }

    /** Notes the end of a trial. What bore a suspicion out before then may only have been a slow downstream. */
    void noteTrial() {
        tried = true;
        borneOut = false;
    }

    void reset() {
        surplusCalls = 0;
        borneOut = false;
        cleared = false;
        tried = false;
        surge = false;
        suspect = false;
    }

    boolean isSurge() {
        return surge;
    }

    boolean isSuspect() {
        return suspect;
    }

    boolean isCleared() {
        return cleared;
    }

    /** Returns whether a trial has ended since the method became full. */
    boolean isTried() {
        return tried;
    }

    boolean awaitsTrial() {
        return suspect && !tried;
    }
}
