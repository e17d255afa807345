package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.slots.internal.limit.Allowance;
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

    private final Allowance allowance;
    private final Caps fixedCaps;
    private final Caps adaptiveCaps;
    private final Learnt learnt;

    /** Racing updates may lose a sample, which does an estimate no harm. */
    private static final class Learnt {
        final CostModel.Usual usualCost = new CostModel.Usual();
        volatile long quickRunNanos;
    }

    Workload(@Nullable MethodLimit methodLimit, Allowance allowance) {
        this(methodLimit, allowance, new Learnt());
    }

    private Workload(@Nullable MethodLimit methodLimit, Allowance allowance, Learnt learnt) {
        this.allowance = allowance;
        this.fixedCaps = new Caps(methodLimit, null);
        this.adaptiveCaps = new Caps(methodLimit, allowance);
        this.learnt = learnt;
    }

    /** Returns the same method's workload under another limit. The two share all that is learnt. */
    public Workload under(@Nullable MethodLimit other) {
        return new Workload(other, allowance, learnt);
    }

    public @Nullable MethodLimit methodLimit() {
        return fixedCaps.methodLimit();
    }

    Caps capsUnder(PoolSettings settings) {
        return settings.adaptive() ? adaptiveCaps : fixedCaps;
    }

    CostModel.Usual usualCost() {
        return learnt.usualCost;
    }

    /**
     * Returns how long the quicker calls take, or 0 if unknown. It falls fast and rises slowly, because calls are
     * refused on the strength of it.
     */
    long quickRunNanos() {
        return learnt.quickRunNanos;
    }

    /** Notes that a caller has asked for one run, and found no slot free. */
    public void countDemandOf(@Nullable CallerAccount caller) {
        if (caller != null) {
            caller.addDemand(Math.max(1, learnt.quickRunNanos));
        }
    }

    void recordRun(long runNanos) {
        long quick = learnt.quickRunNanos;
        long credible = Math.min(runNanos, MAX_SURPRISE * Math.max(quick, ALWAYS_CREDIBLE_NANOS));
        learnt.quickRunNanos = Math.max(1, quick + (credible - quick) / (credible < quick ? FAST : SLOW));
    }

    /** Lowers an estimate that a call was refused on. Refused calls never run, so nothing else would correct it. */
    void doubtQuickRun() {
        long quick = learnt.quickRunNanos;
        learnt.quickRunNanos = quick - quick / DOUBT;
    }
}
