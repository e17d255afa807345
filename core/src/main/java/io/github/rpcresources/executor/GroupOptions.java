package io.github.rpcresources.executor;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/** Settings of one task group. See {@link ExecutorOptions#group}. */
public final class GroupOptions {
    private final String name;
    private Priority priority = Priority.NORMAL;
    private CpuLimit cpuLimit = CpuLimit.unlimited();
    private @Nullable Long memoryLimit;
    private long taskMemory;
    private @Nullable Long allocationPerSecond;
    private @Nullable Integer maxConcurrency;
    private @Nullable Boolean giveWay;

    GroupOptions(String name) {
        this.name = name;
    }

    /** Returns the group's name, as it was first spelt. */
    public String name() {
        return name;
    }

    /** Sets the priority of tasks that have none of their own. By default normal. */
    @CanIgnoreReturnValue
    public GroupOptions priority(Priority priority) {
        this.priority = requireNonNull(priority, "priority");
        return this;
    }

    /** Returns the priority of tasks that have none of their own. */
    public Priority priority() {
        return priority;
    }

    /** Limits the group's measured CPU. Unlimited by default. */
    @CanIgnoreReturnValue
    public GroupOptions cpuLimit(CpuLimit limit) {
        this.cpuLimit = requireNonNull(limit, "limit");
        return this;
    }

    /** Returns the limit on the group's CPU. */
    public CpuLimit cpuLimit() {
        return cpuLimit;
    }

    /** Limits the sum of the reservations of the tasks that have started and not ended. Unlimited by default. */
    @CanIgnoreReturnValue
    public GroupOptions memoryLimit(long bytes) {
        this.memoryLimit = atLeast(1, bytes, "memory limit", "268435456 for 256MB");
        return this;
    }

    /** Returns the limit on reservations in bytes, if there is one. */
    public @Nullable Long memoryLimit() {
        return memoryLimit;
    }

    /** Sets the reservation of a task that declares none. By default 0. */
    @CanIgnoreReturnValue
    public GroupOptions taskMemory(long bytes) {
        this.taskMemory = atLeast(0, bytes, "task memory", "33554432 for 32MB");
        return this;
    }

    /** Returns the reservation in bytes of a task that declares none. */
    public long taskMemory() {
        return taskMemory;
    }

    /** Limits the measured bytes that the group allocates each second. Unlimited by default. */
    @CanIgnoreReturnValue
    public GroupOptions allocationPerSecond(long bytes) {
        this.allocationPerSecond = atLeast(1, bytes, "allocation per second", "209715200 for 200MB");
        return this;
    }

    /** Returns the limit on allocation in bytes a second, if there is one. */
    public @Nullable Long allocationPerSecond() {
        return allocationPerSecond;
    }

    /** Limits how many tasks have started and not ended, paused ones included. Unlimited by default. */
    @CanIgnoreReturnValue
    public GroupOptions maxConcurrency(int tasks) {
        this.maxConcurrency = (int) atLeast(1, tasks, "max concurrency", "2");
        return this;
    }

    /** Returns the limit on tasks under way, if there is one. */
    public @Nullable Integer maxConcurrency() {
        return maxConcurrency;
    }

    /** Sets whether the group's tasks back off when RPCs need the CPU. By default low and background ones do. */
    @CanIgnoreReturnValue
    public GroupOptions giveWay(boolean giveWay) {
        this.giveWay = giveWay;
        return this;
    }

    /** Returns whether the group's tasks give way to RPCs, or null if that follows from each task's priority. */
    public @Nullable Boolean giveWay() {
        return giveWay;
    }

    private long atLeast(long least, long value, String setting, String example) {
        if (value < least) {
            throw new IllegalArgumentException(setting + " of task group \"" + name + "\" must be at least " + least
                    + ", such as " + example + ", but was " + value);
        }
        return value;
    }
}
