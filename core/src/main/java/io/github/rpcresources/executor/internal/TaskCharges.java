package io.github.rpcresources.executor.internal;

import java.util.concurrent.TimeUnit;

/** Charges a task's use to every limit that applies to it, and to its group's totals. */
final class TaskCharges {
    /** A task that goes into debt by using more CPU than this between check-ins has overrun. */
    private static final long OVERRUN_CPU_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Throttles throttles;

    TaskCharges(Throttles throttles) {
        this.throttles = throttles;
    }

    /**
     * Returns the time that was charged to the CPU limits. Where {@code cpuNanos} is unknown that is the time for which
     * the task held its worker, which is never less than its CPU, and which is not reported as CPU.
     */
    long charge(Task task, long cpuNanos, long bytes, long now) {
        GroupState group = task.runQueue.group;
        long from = task.chargedUntilNanos;
        long cost = cpuNanos < 0 ? now - from : cpuNanos;
        task.chargedUntilNanos = now;
        task.cpuSinceCheckInNanos += cost;

        group.cpu.charge(cost, from, now);
        group.allocation.charge(bytes, from, now);
        throttles.cpu.charge(cost, from, now);
        if (task.givesWay()) {
            throttles.giveWay.charge(cost, from, now);
        }

        group.stats.cpuNanos += Math.max(0, cpuNanos);
        group.stats.allocatedBytes += bytes;
        if (cpuNanos < 0 && !task.unmeasured) {
            task.unmeasured = true;
            group.stats.unmeasuredTasks++;
        }
        if (!task.overran && isOverrun(task, now)) {
            task.overran = true;
            group.stats.overruns++;
        }
        return cost;
    }

    private boolean isOverrun(Task task, long now) {
        GroupState group = task.runQueue.group;
        long debt = Math.max(group.cpu.debtNanos(now), group.allocation.debtNanos(now));
        debt = Math.max(debt, throttles.cpu.debtNanos(now));
        if (task.givesWay()) {
            debt = Math.max(debt, throttles.giveWay.budget.debtNanos(now));
        }
        return debt >= RateBudget.MAX_DEBT_NANOS || (debt > 0 && task.cpuSinceCheckInNanos > OVERRUN_CPU_NANOS);
    }
}
