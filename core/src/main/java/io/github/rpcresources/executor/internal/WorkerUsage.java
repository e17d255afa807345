package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.ThreadBiller;
import org.jspecify.annotations.Nullable;

/**
 * Turns a worker's meter into what its current task has used since it was last charged.
 *
 * <p>The worker calls {@link #open} without the dispatcher's lock. Everything else needs the lock, and any thread may
 * call it: the volatile flag publishes the readings that {@code open} took.
 */
final class WorkerUsage {
    private volatile @Nullable ThreadBiller openMeter;
    private long cpuReading;
    private long bytesReading;

    void open(ThreadBiller biller) {
        cpuReading = biller.cpuNanos();
        bytesReading = biller.allocatedBytes();
        openMeter = biller;
    }

    void close() {
        openMeter = null;
    }

    /** Returns whether the meter has moved. The sampler moves that of a task that does not check in. */
    boolean hasNews() {
        ThreadBiller biller = openMeter;
        return biller != null && biller.cpuNanos() != cpuReading;
    }

    void charge(SchedulingPolicy policy, Task task, long now) {
        ThreadBiller biller = requireNonNull(openMeter);
        long cpu = biller.cpuNanos();
        long bytes = biller.allocatedBytes();
        boolean measured = cpu != cpuReading || biller.isMeasuring();
        policy.charge(task, measured ? cpu - cpuReading : -1, bytes - bytesReading, now);
        cpuReading = cpu;
        bytesReading = bytes;
    }
}
