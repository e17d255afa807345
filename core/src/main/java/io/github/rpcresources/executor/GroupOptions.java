package io.github.rpcresources.executor;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.Priority;

/** Settings of one task group. See {@link ExecutorOptions#group}. Not for implementing. */
public interface GroupOptions {
    /** Sets the priority of tasks that have none of their own. By default normal. */
    @CanIgnoreReturnValue
    GroupOptions priority(Priority priority);

    /** Limits the group's measured CPU. Unlimited by default. */
    @CanIgnoreReturnValue
    GroupOptions cpuLimit(CpuLimit limit);

    /** Limits the sum of the reservations of the tasks that have started and not ended. Unlimited by default. */
    @CanIgnoreReturnValue
    GroupOptions memoryLimit(long bytes);

    /** Sets the reservation of a task that declares none. By default 0. */
    @CanIgnoreReturnValue
    GroupOptions taskMemory(long bytes);

    /** Limits the measured bytes that the group allocates each second. Unlimited by default. */
    @CanIgnoreReturnValue
    GroupOptions allocationPerSecond(long bytes);

    /** Limits how many tasks have started and not ended, paused ones included. Unlimited by default. */
    @CanIgnoreReturnValue
    GroupOptions maxConcurrency(int tasks);

    /** Sets whether the group's tasks back off when RPCs need the CPU. By default low and background ones do. */
    @CanIgnoreReturnValue
    GroupOptions giveWay(boolean giveWay);
}
