package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * One experiment: do calls get faster when fewer of them run at once? Behind a bottleneck they do, nearly in step.
 * Behind a downstream that is merely slow they do not. Guarded by the {@link AdaptiveLimit}.
 *
 * <p>The surplus calls drain first. Measuring begins when the first call that started after that has ended, and takes in
 * every call that ends from then on: the new calls alone would be the quickest of their kind.
 */
final class Trial {
    static final int MIN_CALLS = 8;

    /** A trial leaves the suspects between these shares of their slots. */
    static final double DEEPEST_CUT = 1 / 3.0;

    static final double SHALLOWEST_CUT = 0.5;

    /** The suspects' slots are at least halved, so calls that take less than this share of their time are in step. */
    private static final double IN_STEP = 0.75;

    /** A verdict before time is up must be this many standard errors clear of {@link #IN_STEP}. */
    private static final double CONFIDENCE = 2.5;

    /** So few calls may agree by chance, so their spread is taken to be at least this share of their mean. */
    private static final double MIN_SPREAD = 0.2;

    /** The times of calls that stood in one queue have a spread of at most this share of their mean. */
    private static final double MAX_QUEUE_SPREAD = 0.6;

    /** Critical calls can keep the suspects above their limit, so an excess of this share counts as drained. */
    private static final double LEFT_OVER = 0.4;

    /** With more than this share of their slots still in use, the cut has not taken hold. */
    private static final double CUT_HELD = 0.7;

    /** Once calls that could wait no longer have taken back this share of the slots, the trial is overrun. */
    private static final double OVERRUN = 0.6;

    /** The calls that have ended must account for this share of the slots, or they are just the quick ones. */
    private static final double REPRESENTATIVE = 0.6;

    private static final long MIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Under a known bottleneck a trial costs throughput for as long as it lasts. */
    private static final long PRESUMED_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private static final int PATIENCE_RUNS = 4;

    enum Verdict {
        PENDING,
        FASTER,
        NO_FASTER,
        /** The cut did not take hold, or too few calls ended. */
        UNKNOWN
    }

    private final double slotsBefore;
    private final double slotsAfter;
    private final long endNanos;
    private final double firstSlowdown;
    private double usefulBefore;
    private boolean presumed;
    private WindowSummary before;
    private int running;
    private double fewestRunning;
    private boolean drained;
    private long drainedAtNanos;
    private boolean measuring;

    /**
     * Starts a trial.
     *
     * @param presumed whether there is evidence of a bottleneck already, which then has the benefit of the doubt
     */
    Trial(WindowSummary before, double slotsBefore, double slotsAfter, boolean presumed, long now) {
        this.presumed = presumed;
        this.before = before;
        this.firstSlowdown = before.slowdown();
        this.usefulBefore = before.useful();
        this.fewestRunning = slotsBefore;
        this.slotsBefore = slotsBefore;
        this.slotsAfter = slotsAfter;
        // While a backlog grows, the calls that have ended understate what those in it will take.
        double runNanos = (double) before.typicalRunNanos() * Math.max(1, slotsBefore / before.busy());
        this.endNanos = now
                + Math.max(presumed ? PRESUMED_PATIENCE_NANOS : MIN_PATIENCE_NANOS, (long) (PATIENCE_RUNS * runNanos));
    }

    WindowSummary before() {
        return before;
    }

    /** Returns the share of the throughput that is left. */
    double throughputKept(WindowSummary after) {
        return after.useful() / usefulBefore;
    }

    /** Takes the number of slots that the suspects hold. */
    void noteRunning(int slots, long now) {
        running = slots;
        fewestRunning = Math.min(fewestRunning, running);
        if (!drained && running <= Math.ceil(slotsAfter) + LEFT_OVER * Math.min(slotsAfter, slotsBefore - slotsAfter)) {
            drained = true;
            drainedAtNanos = now;
        }
    }

    /** Returns whether calls that can wait no longer have begun to take back the slots. */
    boolean isGivingWay() {
        return running >= Math.max(fewestRunning, slotsAfter) + MIN_CALLS;
    }

    /** Calls that drain from a bottleneck's queue take longer and longer. A slow downstream's all take as long. */
    boolean hasSeenAQueueDrain(WindowSummary latest) {
        WindowSummary draining = measuring ? before : latest;
        return mayHaveQueued(draining) && draining.slowdown() >= WindowSummary.CONGESTED * firstSlowdown;
    }

    /** Calls that differ widely were not queueing, and the last of them to drain are just the slowest. */
    private static boolean mayHaveQueued(WindowSummary summary) {
        return summary.calls() >= MIN_CALLS && summary.error() * Math.sqrt(summary.calls()) <= MAX_QUEUE_SPREAD;
    }

    /** Gives the benefit of the doubt to evidence that has come up since the start. */
    void presume() {
        presumed = true;
    }

    /** Returns whether measuring begins with a call that ends now. A cheap call must not begin it for costly ones. */
    boolean beginsWith(long runNanos, long now) {
        double inStepNanos = (double) before.typicalRunNanos() * slotsAfter / slotsBefore;
        return drained && !measuring && (double) (now - drainedAtNanos) >= Math.max((double) runNanos, inStepNanos);
    }

    /** The calls that drained may have met the congestion at its height, and are then the better comparison. */
    void beginMeasuring(WindowSummary draining) {
        measuring = true;
        if (presumed && draining.calls() >= MIN_CALLS) {
            // The window before may have spanned a fall in capacity.
            usefulBefore = Math.min(usefulBefore, draining.useful());
        }
        if (mayHaveQueued(draining) && draining.slowdown() > before.slowdown()) {
            before = draining;
        }
    }

    /** Returns whether the calls since measuring began are enough to go by. */
    boolean canGoBy(WindowSummary after) {
        return measuring
                && after.calls() >= MIN_CALLS
                && after.spanNanos() >= after.typicalRunNanos()
                && after.busy() >= REPRESENTATIVE * Math.min(running, slotsAfter);
    }

    /** Judges the calls since measuring began. */
    Verdict judge(WindowSummary after, long now) {
        boolean over = now - endNanos >= 0 || (!presumed && running > fewestRunning + OVERRUN * slotsBefore);
        if (!canGoBy(after)) {
            return over ? Verdict.UNKNOWN : Verdict.PENDING;
        }
        double margin = Math.log(IN_STEP * before.slowdown() / after.slowdown());
        double spread = Math.max(MIN_SPREAD, before.error() * Math.sqrt(before.calls()));
        double doubt =
                CONFIDENCE * Math.hypot(before.error(), Math.max(after.error(), spread / Math.sqrt(after.calls())));
        if (margin > doubt || (over && presumed && margin > 0)) {
            return Verdict.FASTER;
        }
        if (Math.max(after.busy(), running) > CUT_HELD * slotsBefore) {
            return over ? Verdict.UNKNOWN : Verdict.PENDING;
        }
        return over || margin < -doubt ? Verdict.NO_FASTER : Verdict.PENDING;
    }
}
