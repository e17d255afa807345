package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.util.internal.Nanos;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** An account that is a plain running total. */
public class TotalsAccount implements Account {
    private final String name;
    private final LongAdder cpuNanos = new LongAdder();
    private final LongAdder estimatedNanos = new LongAdder();
    private final DoubleAdder squaredEstimates = new DoubleAdder();
    private final LongAdder allocatedBytes = new LongAdder();
    private volatile boolean cpuMissed;
    private volatile boolean allocationMissed;

    TotalsAccount(String name) {
        this.name = name;
    }

    @Override
    public final void charge(long cpu, long bytes) {
        cpuNanos.add(cpu);
        if (bytes > 0) {
            allocatedBytes.add(bytes);
        } else if (bytes < 0) {
            missAllocation();
        }
    }

    @Override
    public final void chargeEstimate(long cpu) {
        missAllocation();
        if (cpu > 0) {
            cpuNanos.add(cpu);
            estimatedNanos.add(cpu);
            squaredEstimates.add((double) cpu * cpu);
        }
    }

    @Override
    public final void markUnmeasured() {
        missAllocation();
        if (!cpuMissed) {
            cpuMissed = true;
        }
    }

    private void missAllocation() {
        if (!allocationMissed) {
            allocationMissed = true;
        }
    }

    @Override
    public @Nullable String owner() {
        return name;
    }

    public final String name() {
        return name;
    }

    /** Returns all the CPU billed here, the estimated part included. */
    public final long cpuNanos() {
        return cpuNanos.sum();
    }

    public final long estimatedCpuNanos() {
        return estimatedNanos.sum();
    }

    /**
     * Returns how far the estimated CPU may be off. Samples find an account by chance, so the variance of their sum is the sum of
     * their squares. This is three standard deviations, and three samples more since a few say little of their own spread.
     */
    public final long estimateErrorNanos() {
        long estimate = estimatedNanos.sum();
        double squares = squaredEstimates.sum();
        return estimate == 0 ? 0 : (long) (3 * (Math.sqrt(squares) + squares / estimate));
    }

    public final long allocatedBytes() {
        return allocatedBytes.sum();
    }

    /** Returns the CPU in seconds, or null if work ran and none of it could be measured. */
    public final @Nullable Double knownCpuSeconds() {
        long nanos = cpuNanos();
        return nanos == 0 && cpuMissed ? null : Nanos.toSeconds(nanos);
    }

    /** Returns the allocation, or null if work ran and none of it could be measured. */
    public final @Nullable Long knownAllocatedBytes() {
        long bytes = allocatedBytes();
        return bytes == 0 && allocationMissed ? null : bytes;
    }
}
