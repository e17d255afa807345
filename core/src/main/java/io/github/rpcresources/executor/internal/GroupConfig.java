package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/** Checks and keeps what was set through {@link GroupOptions}. */
public final class GroupConfig implements GroupOptions {
    private final String name;
    private Priority priority = Priority.NORMAL;
    private CpuLimit cpuLimit = CpuLimit.unlimited();
    private @Nullable Long memoryLimit;
    private long taskMemory;
    private @Nullable Long allocationPerSecond;
    private @Nullable Integer maxConcurrency;
    private @Nullable Boolean giveWay;

    GroupConfig(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    @Override
    @CanIgnoreReturnValue
    public GroupConfig priority(Priority priority) {
        this.priority = requireNonNull(priority, "priority");
        return this;
    }

    public Priority priority() {
        return priority;
    }

    @Override
    @CanIgnoreReturnValue
    public GroupConfig cpuLimit(CpuLimit limit) {
        this.cpuLimit = requireNonNull(limit, "limit");
        return this;
    }

    public CpuLimit cpuLimit() {
        return cpuLimit;
    }

    @Override
    @CanIgnoreReturnValue
    public GroupConfig memoryLimit(long bytes) {
        this.memoryLimit = atLeast(1, bytes, "memory limit", "268435456 for 256MB");
        return this;
    }

    public @Nullable Long memoryLimit() {
        return memoryLimit;
    }

    @Override
    @CanIgnoreReturnValue
    public GroupConfig taskMemory(long bytes) {
        this.taskMemory = atLeast(0, bytes, "task memory", "33554432 for 32MB");
        return this;
    }

    public long taskMemory() {
        return taskMemory;
    }

    @Override
    @CanIgnoreReturnValue
    public GroupConfig allocationPerSecond(long bytes) {
        this.allocationPerSecond = atLeast(1, bytes, "allocation per second", "209715200 for 200MB");
        return this;
    }

    public @Nullable Long allocationPerSecond() {
        return allocationPerSecond;
    }

    @Override
    @CanIgnoreReturnValue
    public GroupConfig maxConcurrency(int tasks) {
        this.maxConcurrency = (int) atLeast(1, tasks, "max concurrency", "2");
        return this;
    }

    public @Nullable Integer maxConcurrency() {
        return maxConcurrency;
    }

    @Override
    @CanIgnoreReturnValue
    public GroupConfig giveWay(boolean giveWay) {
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
