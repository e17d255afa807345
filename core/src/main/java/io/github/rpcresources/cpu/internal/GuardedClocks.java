package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuLedger;
import io.github.rpcresources.spi.WarnOnce;
import java.util.List;
import java.util.function.LongSupplier;

/** Clocks that never throw: a failed reading is -1, and the first failure of a CPU clock is logged. */
final class GuardedClocks implements Clocks {
    private final Clocks clocks;
    private final WarnOnce unreadable = new WarnOnce(CpuLedger.class);

    GuardedClocks(Clocks clocks) {
        this.clocks = clocks;
    }

    @Override
    public long nanoTime() {
        return clocks.nanoTime();
    }

    @Override
    public long threadCpuNanos() {
        RuntimeException failure = null;
        try {
            long cpuNanos = clocks.threadCpuNanos();
            if (cpuNanos >= 0) {
                return cpuNanos;
            }
        } catch (RuntimeException e) {
            failure = e;
        }
        unreadable.warn("The thread CPU clock cannot be read, so work counts as unmeasured while that lasts", failure);
        return -1;
    }

    @Override
    public long threadCpuNanos(Thread thread) {
        return orUnknown(() -> clocks.threadCpuNanos(thread));
    }

    @Override
    public long threadAllocatedBytes() {
        try {
            return clocks.threadAllocatedBytes();
        } catch (RuntimeException e) {
            return -1;
        }
    }

    @Override
    public long threadAllocatedBytes(Thread thread) {
        return orUnknown(() -> clocks.threadAllocatedBytes(thread));
    }

    @Override
    public long processCpuNanos() {
        return orUnknown(clocks::processCpuNanos);
    }

    @Override
    public double availableCores() {
        return clocks.availableCores();
    }

    @Override
    public void rereadAvailableCores() {
        clocks.rereadAvailableCores();
    }

    @Override
    public List<HiddenThreads.Reading> hiddenThreads() {
        return clocks.hiddenThreads();
    }

    private static long orUnknown(LongSupplier clock) {
        try {
            return clock.getAsLong();
        } catch (RuntimeException e) {
            return -1;
        }
    }
}
