package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.metrics.internal.WindowSnapshots;
import java.util.concurrent.atomic.LongAdder;

/** What one caller, or all of them, have asked for and used. Adding takes no lock. */
public final class CallerTotals {
    private final LongAdder calls = new LongAdder();
    private final LongAdder cpuNanos = new LongAdder();
    private final LongAdder refusedASlot = new LongAdder();
    private final LongAdder refusedByCap = new LongAdder();
    private final LongAdder heldBackInDryRun = new LongAdder();
    private final LongAdder demandNanos = new LongAdder();
    private final WindowSnapshots<Sums> marks = new WindowSnapshots<>(Sums.NONE);

    /**
     * The calls include those that were refused.
     *
     * @param demandNanos the usual run time of each call or message that found no slot free, whatever became of it
     */
    public record Sums(
            long calls, long cpuNanos, long refusedASlot, long refusedByCap, long heldBackInDryRun, long demandNanos) {
        static final Sums NONE = new Sums(0, 0, 0, 0, 0, 0);

        public long rejected() {
            return refusedASlot + refusedByCap;
        }

        /** Stops at zero, since two sums are never taken at one instant. */
        Sums minus(Sums other) {
            return new Sums(
                    Math.max(0, calls - other.calls),
                    Math.max(0, cpuNanos - other.cpuNanos),
                    Math.max(0, refusedASlot - other.refusedASlot),
                    Math.max(0, refusedByCap - other.refusedByCap),
                    Math.max(0, heldBackInDryRun - other.heldBackInDryRun),
                    Math.max(0, demandNanos - other.demandNanos));
        }

        boolean isEmpty() {
            return equals(NONE);
        }
    }

    CallerTotals() {}

    void add(int moreCalls, long moreCpuNanos) {
        calls.add(moreCalls);
        cpuNanos.add(moreCpuNanos);
    }

    void countRejected(boolean byCap) {
        (byCap ? refusedByCap : refusedASlot).increment();
    }

    void countHeldBackInDryRun() {
        heldBackInDryRun.increment();
    }

    void addDemand(long nanos) {
        demandNanos.add(nanos);
    }

    long calls() {
        return calls.sum();
    }

    long cpuNanos() {
        return cpuNanos.sum();
    }

    Sums sinceStart() {
        return new Sums(
                calls.sum(),
                cpuNanos.sum(),
                refusedASlot.sum(),
                refusedByCap.sum(),
                heldBackInDryRun.sum(),
                demandNanos.sum());
    }

    public Sums lastMinute() {
        Sums before = marks.oldest();
        return sinceStart().minus(before);
    }

    void mark() {
        marks.add(sinceStart());
    }
}
