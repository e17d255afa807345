package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.GroupOptions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The task executor's settings.
 *
 * @param threads null for one for each CPU
 * @param spareThreads null for the default of {@link StandIns}
 * @param groups in the order in which they were added
 */
public record ExecutorSettings(
        @Nullable Integer threads,
        @Nullable Integer spareThreads,
        int queueCapacity,
        CpuLimit cpuLimit,
        CpuLimit targetCpu,
        double heapThreshold,
        Duration heapWait,
        UnaryOperator<Runnable> taskDecorator,
        List<GroupSettings> groups) {

    public static final ExecutorSettings DEFAULTS = new ExecutorSettings(
            null,
            null,
            10_000,
            CpuLimit.unlimited(),
            CpuLimit.percent(90),
            0.9,
            Duration.ofSeconds(10),
            UnaryOperator.identity(),
            List.of());

    public ExecutorSettings {
        groups = List.copyOf(groups);
    }

    public static Builder builder() {
        return DEFAULTS.toBuilder();
    }

    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Returns these settings with only the limits that an app may need to be correct: those on tasks and their memory. */
    public ExecutorSettings unthrottled() {
        Builder free = toBuilder().cpuLimit(CpuLimit.unlimited()).heapThreshold(1);
        groups.forEach(group -> free.groupsByKey.put(GroupNames.key(group.name()), group.unthrottled().toBuilder()));
        return free.build();
    }

    /** Finds a group by any spelling of its name. */
    public Optional<GroupSettings> group(String name) {
        String key = GroupNames.key(name);
        return groups.stream()
                .filter(group -> GroupNames.key(group.name()).equals(key))
                .findFirst();
    }

    /** Checks each value as it is set. */
    public static final class Builder implements ExecutorOptions {
        private final Map<String, GroupSettings.Builder> groupsByKey = new LinkedHashMap<>();
        private @Nullable Integer threads;
        private @Nullable Integer spareThreads;
        private int queueCapacity;
        private CpuLimit cpuLimit;
        private CpuLimit targetCpu;
        private double heapThreshold;
        private Duration heapWait;
        private UnaryOperator<Runnable> taskDecorator;

        private Builder(ExecutorSettings from) {
            threads = from.threads;
            spareThreads = from.spareThreads;
            queueCapacity = from.queueCapacity;
            cpuLimit = from.cpuLimit;
            targetCpu = from.targetCpu;
            heapThreshold = from.heapThreshold;
            heapWait = from.heapWait;
            taskDecorator = from.taskDecorator;
            from.groups.forEach(group -> groupsByKey.put(GroupNames.key(group.name()), group.toBuilder()));
        }

        @Override
        @CanIgnoreReturnValue
        public Builder threads(int threads) {
            if (threads < 1) {
                throw new IllegalArgumentException("threads must be at least 1, such as 8, but was " + threads);
            }
            this.threads = threads;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder spareThreads(int threads) {
            if (threads < 0) {
                throw new IllegalArgumentException("spare threads must be 0 or more, such as 8, but was " + threads);
            }
            this.spareThreads = threads;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder queueCapacity(int tasks) {
            if (tasks < 1) {
                throw new IllegalArgumentException(
                        "queue capacity must be at least 1, such as 10000, but was " + tasks);
            }
            this.queueCapacity = tasks;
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
        public Builder targetCpu(CpuLimit target) {
            this.targetCpu = requireNonNull(target, "target");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder heapThreshold(double share) {
            if (!(share > 0 && share <= 1)) {
                throw new IllegalArgumentException(
                        "heap threshold must be above 0 and at most 1, such as 0.9 for 90%, but was " + share);
            }
            this.heapThreshold = share;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder heapWait(Duration wait) {
            if (wait.isNegative()) {
                throw new IllegalArgumentException("heap wait must be 0 or more, such as 10s, but was " + wait);
            }
            this.heapWait = wait;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder taskDecorator(UnaryOperator<Runnable> decorator) {
            this.taskDecorator = requireNonNull(decorator, "decorator");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder group(String name, Consumer<GroupOptions> settings) {
            GroupNames.check(name);
            settings.accept(
                    groupsByKey.computeIfAbsent(GroupNames.key(name), key -> GroupSettings.defaults(name).toBuilder()));
            return this;
        }

        public ExecutorSettings build() {
            return new ExecutorSettings(
                    threads,
                    spareThreads,
                    queueCapacity,
                    cpuLimit,
                    targetCpu,
                    heapThreshold,
                    heapWait,
                    taskDecorator,
                    groupsByKey.values().stream()
                            .map(GroupSettings.Builder::build)
                            .toList());
        }
    }
}
