package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.ThreadMeter;
import org.jspecify.annotations.Nullable;

/**
 * Turns a worker's meter into what its current task has used since it was last charged.
 *
 * <p>The worker calls {@link #open} without the dispatcher's lock. Everything else needs the lock, and any thread may
 * call it: the volatile flag publishes the readings that {@code open} took.
 */
final class Usage {
    private volatile @Nullable ThreadMeter openMeter;
    private long cpuReading;
    private long bytesReading;

    void open(ThreadMeter meter) {
        cpuReading = meter.cpuNanos();
        bytesReading = meter.allocatedBytes();
        openMeter = meter;
    }

    void close() {
        openMeter = null;
    }

    /** Returns whether the meter has moved. The sampler moves that of a task that does not check in. */
    boolean hasNews() {
        ThreadMeter meter = openMeter;
        return meter != null && meter.cpuNanos() != cpuReading;
    }

    void charge(Policy policy, Task task, long now) {
        ThreadMeter meter = requireNonNull(openMeter);
        long cpu = meter.cpuNanos();
        long bytes = meter.allocatedBytes();
        boolean measured = cpu != cpuReading || meter.isMeasuring();
        policy.charge(task, measured ? cpu - cpuReading : -1, bytes - bytesReading, now);
        cpuReading = cpu;
        bytesReading = bytes;
    }
}
