package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * What one {@link AdaptiveLimit}, which guards it, knows of one method: its calls in the current window, and its
 * <em>baseline</em>, the time that a call spends off the CPU when nothing is congested. A call is expected to take its
 * own CPU plus the baseline, so a shift from cheap calls to costly ones does not look like congestion.
 */
public final class MethodTimes {
    /** A call that takes this many times as long as expected is slowed. */
    static final double SLOWED = 2;

    /** A method that waits this long by nature, as a long poll does, says nothing about congestion. */
    private static final long LONG_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A calm window teaches a rise only up to this, and slowly, or the baseline would follow a creeping overload. */
    private static final double CREDIBLE_RISE = 1.25;

    private static final double RISE_WEIGHT = 0.1;
    private static final double FALL_WEIGHT = 0.5;

    /** A window with this many calls has half the weight of one with very many. */
    private static final int HALF_WEIGHT_CALLS = 8;

    private static final int FIRST_CALLS = 6;

    private final IntSupplier running;

    /** Until a calm window or a trial has settled it, the baseline is that of the first few calls. */
    private boolean settled;

    private int firstCalls;

    private double baselineNanos;

    /** The CPU of the cheaper recent calls. It falls fast, so that first calls which load classes are soon forgotten. */
    private double usualCpuNanos;

    private long callsEver;

    /** The calls in a row that worked on for as long again after their deadline. */
    private long abandonedInARow;

    /** The method's part in the present congestion. Read without the lock. */
    volatile Suspects.Part part = Suspects.Part.UNKNOWN;

    int calls;
    int slowedCalls;
    int lateCalls;
    double runNanos;
    double cpuNanos;

    /** The part of {@link #runNanos} for which the CPU is not known. */
    private double unmeasuredNanos;

    private double waitSquares;

    /** Takes the source of the number of the method's calls that hold a slot. */
    public MethodTimes(IntSupplier running) {
        this.running = running;
    }

    int running() {
        return running.getAsInt();
    }

    boolean isSettled() {
        return settled;
    }

    /** Returns how many times as long as expected the window's calls took. */
    double slowdown() {
        return runNanos / expectedNanos();
    }

    /** Adds a call, which may have shared each core with {@code rivals} others. */
    void add(long run, long cpu, long allowed, double rivals) {
        double computed = (double) Math.min(Math.max(0, cpu), run);
        double waited = (double) run - computed;
        if (firstCalls < FIRST_CALLS && !settled) {
            // What may have been a wait for a core is left out, in case the method's first calls are a flood.
            baselineNanos += (Math.max(0, waited - computed * rivals) - baselineNanos) / ++firstCalls;
        }
        usualCpuNanos += (computed < usualCpuNanos ? FALL_WEIGHT : RISE_WEIGHT) * (computed - usualCpuNanos);
        callsEver++;
        calls++;
        slowedCalls += (double) run > SLOWED * (computed + baselineNanos) ? 1 : 0;
        // The client gives up a little before the deadline passes here.
        lateCalls += run >= allowed - allowed / 16 ? 1 : 0;
        abandonedInARow = run / 2 >= allowed ? abandonedInARow + 1 : 0;
        runNanos += (double) run;
        cpuNanos += computed;
        unmeasuredNanos += cpu < 0 ? (double) run : 0;
        waitSquares += waited * waited;
    }

    void clearWindow() {
        calls = 0;
        slowedCalls = 0;
        lateCalls = 0;
        runNanos = 0;
        cpuNanos = 0;
        unmeasuredNanos = 0;
        waitSquares = 0;
    }

    double expectedNanos() {
        return Math.max(1, cpuNanos + calls * baselineNanos);
    }

    /** Returns the variance of the window's total wait. */
    double variance() {
        return Math.max(0, waitSquares - calls * meanWaitNanos() * meanWaitNanos());
    }

    /** Returns whether recent calls all ran far past their deadlines. A poll that times out ends with its own. */
    boolean isAbandoned() {
        return abandonedInARow >= Trial.MIN_CALLS;
    }

    boolean waitsLong() {
        return baselineNanos >= LONG_WAIT_NANOS;
    }

    boolean isUnmeasured() {
        return unmeasuredNanos > WindowSummary.MOSTLY * runNanos;
    }

    boolean computes() {
        return cpuNanos >= WindowSummary.MOSTLY * expectedNanos();
    }

    /** Like {@link #computes}, but by recent calls, in this window or before. */
    boolean usuallyComputes() {
        return callsEver >= FIRST_CALLS && usualCpuNanos > baselineNanos;
    }

    /** Returns whether the window's calls show any sign of congestion. */
    boolean lags() {
        return !waitsLong() && slowdown() >= WindowSummary.CONGESTED;
    }

    /** A long tail is not congestion, so most calls must be slowed. The scheduler, though, slows calls unevenly. */
    boolean isSlowed() {
        return !waitsLong() && slowdown() >= SLOWED && (computes() || 2 * slowedCalls > calls);
    }

    /** Learns from a window in which no call was held back. */
    void learnFromCalm() {
        double weight = (double) calls / (calls + HALF_WEIGHT_CALLS);
        double change = meanWaitNanos() - baselineNanos;
        if (!settled) {
            if (slowedCalls < calls) {
                adopt();
            }
        } else if (change < 0) {
            baselineNanos += FALL_WEIGHT * weight * change;
        } else if (slowdown() <= CREDIBLE_RISE || 2 * slowedCalls <= calls - HALF_WEIGHT_CALLS) {
            baselineNanos += RISE_WEIGHT * weight * Math.min(change, (CREDIBLE_RISE - 1) * expectedNanos() / calls);
        }
    }

    /** Takes the window's calls for uncongested ones. */
    void adopt() {
        baselineNanos = meanWaitNanos();
        settled = true;
    }

    /** Learns from calls that may have been congested, and so can only show that the baseline is too high. */
    void adoptIfQuicker() {
        baselineNanos = Math.min(baselineNanos, meanWaitNanos());
        settled = true;
    }

    private double meanWaitNanos() {
        return (runNanos - cpuNanos) / calls;
    }
}
