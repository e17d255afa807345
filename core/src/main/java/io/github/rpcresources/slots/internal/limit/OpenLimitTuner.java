package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * Moves the {@link OpenLimit} while no bottleneck is known, and learns each method's usual speed from the calm.
 * Guarded by the {@link AdaptiveLimit}.
 */
final class OpenLimitTuner {
    /** A full limit holds calls for this long if there is a hint of congestion, but too few calls have ended to tell. */
    private static final long MAX_HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int CALLS_TO_DECIDE = 32;
    private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** A window is stretched up to this to gather enough slowed calls. */
    private static final long MAX_WINDOW_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final OpenLimit openLimit;
    private final Evidence evidence;
    private final SampleWindow window;
    private final CpuGauge cpu;
    private long heldSinceNanos;

    /** Whether the last calls to end before this window lagged. Slow calls do not end in every window. */
    private boolean laggedBefore;

    OpenLimitTuner(OpenLimit openLimit, Evidence evidence) {
        this.openLimit = openLimit;
        this.evidence = evidence;
        this.window = evidence.window;
        this.cpu = evidence.cpu;
    }

    /** Starts a new window, since the calm before must not dilute what comes now. */
    void noteFull(long now) {
        heldSinceNanos = now;
        restartWindow(now);
        cpu.update(now);
    }

    boolean isDue(long now) {
        return window.wasFull() || window.ageNanos(now) >= WINDOW_NANOS;
    }

    /** Acts on a window that gave no reason to limit, given its slowed calls and all that lagged. */
    void adjust(WindowSummary slowed, WindowSummary lagging, int inUse, boolean full, long now) {
        if (full && !isWorthHolding(lagging.calls(), now)) {
            openLimit.widen(inUse);
            heldSinceNanos = now;
        } else if (window.ageNanos(now) < WINDOW_NANOS) {
            return;
        }
        if (!window.wasFull()) {
            openLimit.narrow();
            learnFromCalm(slowed, now);
        }
        if (slowed.calls() == 0 || slowed.calls() >= Trial.MIN_CALLS || window.ageNanos(now) >= MAX_WINDOW_NANOS) {
            restartWindow(now);
        }
    }

    private void restartWindow(long now) {
        if (window.calls() > 0) {
            laggedBefore = window.methods().stream().anyMatch(MethodTimes::lags);
        }
        window.restart(now);
    }

    /** Returns whether a full limit should wait for more calls to end before it doubles. */
    private boolean isWorthHolding(int lagging, long now) {
        boolean lags = lagging > 0 || (laggedBefore && window.calls() == 0);
        boolean undecided = lags
                ? lagging < CALLS_TO_DECIDE || cpu.seemsBusy()
                : cpu.seemsBusy() && (window.calls() < Trial.MIN_CALLS || evidence.computingCallsOutnumberTheCores());
        return undecided && now - heldSinceNanos < MAX_HOLD_NANOS;
    }

    private void learnFromCalm(WindowSummary slowed, long now) {
        if (slowed.calls() == 0) {
            evidence.surge.noteCalm(now);
        } else {
            evidence.surge.forget();
        }
        for (MethodTimes method : window.methods()) {
            if (!cpu.isSaturated() && !(cpu.isBusy() && method.computes())) {
                method.learnFromCalm();
            }
        }
    }
}
