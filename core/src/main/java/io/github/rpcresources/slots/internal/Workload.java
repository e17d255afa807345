package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.internal.limit.Limit;
import io.github.rpcresources.slots.internal.limit.MethodTimes;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One method's way through a pool: its method limit, and what the pool has learnt about its run time.
 *
 * <p>A workload's method limit never changes, so whoever holds a workload returns a slot to the limit that it came from.
 */
public final class Workload {
    /** An estimate moves by one part in this many of the way to each run. */
    private static final int FAST = 4;

    private static final int SLOW = 16;
    private static final int DOUBT = 64;

    /** A run counts as this many times the estimate at most, so that one stuck call hardly moves it. */
    private static final int MAX_SURPRISE = 4;

    private static final long ALWAYS_CREDIBLE_NANOS = 1_000_000;

    private final @Nullable MethodLimit methodLimit;
    private final Learnt learnt;

    /** Racing updates may lose a sample, which does an estimate no harm. */
    private static final class Learnt {
        final AtomicInteger running = new AtomicInteger();
        final CostModel.Usual usualCost = new CostModel.Usual();
        volatile long quickRunNanos;
        volatile long slowRunNanos;
        volatile @Nullable OwnedTimes times;
    }

    private record OwnedTimes(Limit owner, MethodTimes value) {}

    Workload(@Nullable MethodLimit methodLimit) {
        this(methodLimit, new Learnt());
    }

    private Workload(@Nullable MethodLimit methodLimit, Learnt learnt) {
        this.methodLimit = methodLimit;
        this.learnt = learnt;
    }

    /** Returns the same method's workload under another limit. The two share all that is learnt. */
    public Workload under(@Nullable MethodLimit other) {
        return new Workload(other, learnt);
    }

    public @Nullable MethodLimit methodLimit() {
        return methodLimit;
    }

    /** Returns the count of the method's timed calls that hold a slot. */
    AtomicInteger running() {
        return learnt.running;
    }

    CostModel.Usual usualCost() {
        return learnt.usualCost;
    }

    /** Times are guarded by one limit, and hold part of that limit's window, so a new limit gets new ones. */
    MethodTimes timesFor(Limit limit) {
        OwnedTimes known = learnt.times;
        if (known == null || !known.owner.equals(limit)) {
            known = new OwnedTimes(limit, new MethodTimes(learnt.running::get));
            learnt.times = known;
        }
        return known.value;
    }

    /**
     * Returns how long the quicker calls take, or 0 if unknown. It falls fast and rises slowly, because calls are
     * refused on the strength of it.
     */
    long quickRunNanos() {
        return learnt.quickRunNanos;
    }

    /** Returns how long the slower calls have taken lately, or 0 if unknown. It rises at once and falls slowly. */
    long slowRunNanos() {
        return learnt.slowRunNanos;
    }

    void recordRun(long runNanos) {
        long quick = learnt.quickRunNanos;
        long credible = Math.min(runNanos, MAX_SURPRISE * Math.max(quick, ALWAYS_CREDIBLE_NANOS));
        learnt.quickRunNanos = Math.max(1, quick + (credible - quick) / (credible < quick ? FAST : SLOW));
        long slow = learnt.slowRunNanos;
        learnt.slowRunNanos = Math.max(runNanos, slow + (runNanos - slow) / SLOW);
    }

    /** Lowers an estimate that a call was refused on. Refused calls never run, so nothing else would correct it. */
    void doubtQuickRun() {
        long quick = learnt.quickRunNanos;
        learnt.quickRunNanos = quick - quick / DOUBT;
    }
}
