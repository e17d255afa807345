package io.github.rpcresources.slots.internal;

import org.jspecify.annotations.Nullable;

/**
 * One method's way through a pool: its method limit, and what the pool has learnt about its run time.
 *
 * <p>A profile's method limit never changes, so whoever holds a profile returns a slot to the limit that it came from.
 */
public final class MethodProfile {
    private final @Nullable MethodLimit methodLimit;
    private final Learnt learnt;

    /** Racing updates may lose a sample, which does an estimate no harm. */
    private static final class Learnt {
        volatile long quickRunNanos;
        volatile @Nullable OwnedBaseline baseline;
    }

    private record OwnedBaseline(Limit owner, LatencyBaseline value) {}

    MethodProfile(@Nullable MethodLimit methodLimit) {
        this(methodLimit, new Learnt());
    }

    private MethodProfile(@Nullable MethodLimit methodLimit, Learnt learnt) {
        this.methodLimit = methodLimit;
        this.learnt = learnt;
    }

    /** Returns the same method's profile under another limit. The two share all that is learnt. */
    public MethodProfile under(@Nullable MethodLimit other) {
        return new MethodProfile(other, learnt);
    }

    @Nullable
    MethodLimit methodLimit() {
        return methodLimit;
    }

    /** A baseline is guarded by one limit, and holds part of that limit's window, so a new limit gets a new one. */
    LatencyBaseline baselineFor(Limit limit) {
        OwnedBaseline known = learnt.baseline;
        if (known == null || !known.owner.equals(limit)) {
            known = new OwnedBaseline(limit, new LatencyBaseline());
            learnt.baseline = known;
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

    void recordRun(long runNanos) {
        long before = learnt.quickRunNanos;
        learnt.quickRunNanos = Math.max(1, before + (runNanos - before) / (runNanos < before ? 4 : 16));
    }
}
