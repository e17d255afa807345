package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.AccountStack;
import org.jspecify.annotations.Nullable;

/**
 * Turns the running totals of a worker's {@link AccountStack} into what its current task has used since it was last charged.
 *
 * <p>The worker calls {@link #open} without the executor's lock. Everything else needs the lock, and any thread may
 * call it: the volatile flag publishes the readings that {@code open} took.
 */
final class WorkerUsage {
    private volatile @Nullable AccountStack openStack;
    private long cpuReading;
    private long bytesReading;

    void open(AccountStack accountStack) {
        cpuReading = accountStack.cpuNanos();
        bytesReading = accountStack.allocatedBytes();
        openStack = accountStack;
    }

    void close() {
        openStack = null;
    }

    /** Returns whether the totals have moved. The sampler moves those of a task that does not check in. */
    boolean hasNews() {
        AccountStack accountStack = openStack;
        return accountStack != null && accountStack.cpuNanos() != cpuReading;
    }

    void charge(SchedulingPolicy policy, Task task, long now) {
        AccountStack accountStack = requireNonNull(openStack);
        long cpu = accountStack.cpuNanos();
        long bytes = accountStack.allocatedBytes();
        boolean measured = cpu != cpuReading || accountStack.isMeasuring();
        policy.charge(task, measured ? cpu - cpuReading : -1, bytes - bytesReading, now);
        cpuReading = cpu;
        bytesReading = bytes;
    }
}
