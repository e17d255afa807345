package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.util.internal.Clocks;
import java.util.concurrent.TimeUnit;

/**
 * The closed loop that sets how much CPU is left to tasks that give way to RPCs.
 *
 * <p>Each window decides for the next. While RPCs wait for slots, only the floor is left. While they are being served,
 * it is whatever the rest of the process leaves under the target. With no RPCs there is no limit.
 */
final class GiveWayController {
    static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final double FLOOR_SHARE = 0.05;
    private static final long RECENT_NANOS = TimeUnit.MINUTES.toNanos(1);

    final RateBudget budget;

    private final Clocks clocks;
    private final RpcLoad load;
    private final CpuLimit target;

    private long windowStartNanos;
    private long processCpuAtStart;
    private long arrivalsAtStart;
    private long ownCpuNanos;
    private long lastRpcNanos;
    private volatile boolean rpcsAreRecent;

    GiveWayController(CpuLimit target, Clocks clocks, RpcLoad load) {
        this.clocks = clocks;
        this.load = load;
        this.target = target;
        this.windowStartNanos = clocks.nanoTime();
        this.processCpuAtStart = clocks.processCpuNanos();
        this.budget = new RateBudget(Double.POSITIVE_INFINITY, windowStartNanos);
    }

    void charge(long cpuNanos, long from, long now) {
        ownCpuNanos += cpuNanos;
        budget.charge(cpuNanos, from, now);
    }

    /** Sets the budget anew if a window has ended. */
    void update(long now) {
        long elapsed = now - windowStartNanos;
        if (elapsed < WINDOW_NANOS) {
            return;
        }
        long processCpu = clocks.processCpuNanos();
        long arrivals = load.arrivals();
        boolean waiting = load.waiting();
        boolean active = waiting || load.inFlight() || arrivals != arrivalsAtStart;

        double floorCores = FLOOR_SHARE * clocks.availableCores();
        double cores = Double.POSITIVE_INFINITY;
        if (waiting) {
            cores = floorCores;
        } else if (active && processCpu >= 0 && processCpuAtStart >= 0) {
            double otherCores = (double) Math.max(0, processCpu - processCpuAtStart - ownCpuNanos) / (double) elapsed;
            cores = Math.max(floorCores, target.toCores(clocks.availableCores()) - otherCores);
        }
        budget.setRate(cores, now);

        if (active) {
            lastRpcNanos = now;
        }
        rpcsAreRecent = active || (rpcsAreRecent && now - lastRpcNanos < RECENT_NANOS);
        windowStartNanos = now;
        processCpuAtStart = processCpu;
        arrivalsAtStart = arrivals;
        ownCpuNanos = 0;
    }

    /** Returns whether an RPC was seen in the last minute. Needs no lock. */
    boolean rpcsAreRecent() {
        return rpcsAreRecent;
    }
}
