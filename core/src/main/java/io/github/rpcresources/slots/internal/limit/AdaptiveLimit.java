package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.util.internal.Clocks;
import java.util.function.IntSupplier;

/**
 * A limit that refuses calls only for a bottleneck that it has seen. {@link LimitSearch} says how.
 *
 * <p>This object's monitor guards the search and all its parts. A sample costs a few additions under it, and decisions
 * are made now and then, on whichever thread comes by. Reading the limit takes no lock.
 */
public final class AdaptiveLimit implements Limit {
    private final LimitSearch search;
    private final LimitInForce inForce;

    /** Takes the source of the pool's depth, which is the calls that run or wait. */
    public AdaptiveLimit(String poolName, Clocks clocks, boolean enforced, IntSupplier depth) {
        this.search = new LimitSearch(poolName, clocks, enforced, depth);
        this.inForce = search.inForce();
    }

    @Override
    public int current() {
        return inForce.limit();
    }

    @Override
    public boolean mayRefuse() {
        return search.reason().isBottleneck();
    }

    @Override
    public int reserveFor(MethodTimes method) {
        return method.part == Suspects.Part.BYSTANDER ? inForce.reserve() : 0;
    }

    @Override
    public int criticalSlots() {
        return inForce.criticalSlots();
    }

    @Override
    public String reason() {
        return search.reason().words();
    }

    @Override
    public synchronized void onSample(
            MethodTimes method, long runNanos, long cpuNanos, long allowedNanos, int inUse, long now) {
        search.onSample(method, runNanos, cpuNanos, allowedNanos, inUse, now);
    }

    @Override
    public synchronized void onTime(int inUse, long now) {
        search.onTime(inUse, now);
    }
}
