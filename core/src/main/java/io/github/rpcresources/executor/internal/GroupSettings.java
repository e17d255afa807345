package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/**
 * One task group's settings. A null limit is none.
 *
 * @param giveWay whether the group's tasks give way to RPCs, or null if that follows from each task's priority
 */
public record GroupSettings(
        String name,
        @Nullable Priority givenPriority,
        CpuLimit cpuLimit,
        @Nullable Long memoryLimit,
        long taskMemory,
        @Nullable Long allocationPerSecond,
        @Nullable Integer maxConcurrency,
        @Nullable Boolean giveWay) {

    public GroupSettings {
        if (memoryLimit != null && taskMemory > memoryLimit) {
            throw new IllegalArgumentException("task-memory of task group \"" + name + "\" must be at most its"
                    + " memory-limit of " + memoryLimit + " bytes, but was " + taskMemory);
        }
    }

    static GroupSettings defaults(String name) {
        return new GroupSettings(name, null, CpuLimit.unlimited(), null, 0, null, null, null);
    }

    public Priority priority() {
        return givenPriority != null ? givenPriority : Priority.NORMAL;
    }

    GroupSettings unthrottled() {
        return new GroupSettings(
                name, givenPriority, CpuLimit.unlimited(), memoryLimit, taskMemory, null, maxConcurrency, false);
    }

    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Checks each value as it is set. */
    public static final class Builder implements GroupOptions {
        private final String name;
        private @Nullable Priority priority;
        private CpuLimit cpuLimit;
        private @Nullable Long memoryLimit;
        private long taskMemory;
        private @Nullable Long allocationPerSecond;
        private @Nullable Integer maxConcurrency;
        private @Nullable Boolean giveWay;

        private Builder(GroupSettings from) {
            name = from.name;
            priority = from.givenPriority;
            cpuLimit = from.cpuLimit;
            memoryLimit = from.memoryLimit;
            taskMemory = from.taskMemory;
            allocationPerSecond = from.allocationPerSecond;
            maxConcurrency = from.maxConcurrency;
            giveWay = from.giveWay;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder priority(Priority priority) {
            this.priority = requireNonNull(priority, "priority");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder cpuLimit(CpuLimit limit) {
            this.cpuLimit = requireNonNull(limit, "limit");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder memoryLimit(long bytes) {
            this.memoryLimit = atLeast(1, bytes, "memory limit", "268435456 for 256MB");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder taskMemory(long bytes) {
            this.taskMemory = atLeast(0, bytes, "task memory", "33554432 for 32MB");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder allocationPerSecond(long bytes) {
            this.allocationPerSecond = atLeast(1, bytes, "allocation per second", "209715200 for 200MB");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder maxConcurrency(int tasks) {
            this.maxConcurrency = (int) atLeast(1, tasks, "max concurrency", "2");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder giveWay(boolean giveWay) {
            this.giveWay = giveWay;
            return this;
        }

        private long atLeast(long least, long value, String setting, String example) {
            if (value < least) {
                throw new IllegalArgumentException(setting + " of task group \"" + name + "\" must be at least " + least
                        + ", such as " + example + ", but was " + value);
            }
            return value;
        }

        public GroupSettings build() {
            return new GroupSettings(
                    name, priority, cpuLimit, memoryLimit, taskMemory, allocationPerSecond, maxConcurrency, giveWay);
        }
    }
}
