package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.util.internal.Clocks;
import java.util.concurrent.TimeUnit;

/** The share of its cores that the process has used lately. Guarded by the {@link AdaptiveLimit}. */
final class CpuGauge {
    /** The process's CPU clock may move in steps of 10 ms, so a shorter span says little. */
    private static final long SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final double SATURATED = 0.85;

    /** A process that shares its cores with others is full well before it seems saturated. */
    private static final double BUSY = 0.6;

    private final Clocks clocks;
    private final Span steady;
    private final Span latest;
    private double cores;

    CpuGauge(Clocks clocks) {
        this.clocks = clocks;
        this.steady = new Span(clocks.nanoTime() - SPAN_NANOS);
        this.latest = new Span(clocks.nanoTime());
        this.cores = clocks.availableCores();
    }

    void update(long now) {
        long cpuNanos = processCpuNanos();
        latest.end(cpuNanos, cores, now);
        if (now - steady.startNanos >= SPAN_NANOS) {
            steady.end(cpuNanos, cores, now);
            cores = clocks.availableCores();
        }
    }

    double cores() {
        return cores;
    }

    /** Returns 0 if the process's CPU cannot be read. */
    double share() {
        return steady.share;
    }

    boolean isSaturated() {
        return steady.share >= SATURATED;
    }

    boolean isBusy() {
        return steady.share >= BUSY;
    }

    /** Like {@link #isBusy}, but also goes by the time since the last update. That is prompt, but proves nothing. */
    boolean seemsBusy() {
        return isBusy() || latest.share >= BUSY;
    }

    private long processCpuNanos() {
        try {
            return clocks.processCpuNanos();
        } catch (RuntimeException unreadable) {
            return -1;
        }
    }

    private static final class Span {
        long startNanos;
        long cpuAtStart = -1;
        double share;

        Span(long startNanos) {
            this.startNanos = startNanos;
        }

        void end(long cpuNanos, double cores, long now) {
            boolean known = cpuAtStart >= 0 && cpuNanos >= 0;
            share = known ? (double) (cpuNanos - cpuAtStart) / (double) Math.max(1, now - startNanos) / cores : 0;
            startNanos = now;
            cpuAtStart = cpuNanos;
        }
    }
}
