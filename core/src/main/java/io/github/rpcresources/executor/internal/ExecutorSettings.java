package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.spi.settings.ValueType.COUNT;
import static io.github.rpcresources.spi.settings.ValueType.CPU;
import static io.github.rpcresources.spi.settings.ValueType.SHARE;
import static io.github.rpcresources.spi.settings.ValueType.TIME;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The task executor's settings.
 *
 * @param threads null for one for each CPU
 * @param spareThreads null to let the executor choose
 * @param taskDecorator read only at startup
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
    public static final Section SECTION = Section.of("executor");

    static final Key<Integer> THREADS = SECTION.key("threads", COUNT)
            .whenUnset("the CPU count, at least 2")
            .atLeast("1", "8")
            .means("Tasks that run at once");

    static final Key<Integer> SPARE_THREADS = SECTION.key("spare-threads", COUNT)
            .whenUnset("8 at once, and up to 256")
            .atLeast("0", "8")
            .live()
            .means("Most workers that stand in for [blocked ones](executor.md#tasks-that-block)");

    static final Key<Integer> QUEUE_CAPACITY = SECTION.key("queue-capacity", COUNT)
            .byDefault("10000")
            .atLeast("1", "10000")
            .means("Tasks that each group may have waiting");

    public static final Key<CpuLimit> CPU_LIMIT = SECTION.key("cpu-limit", CPU)
            .byDefault("unlimited")
            .live()
            .means("CPU for all groups together: cores (`1.5`, `500m`) or a share (`50%`)");

    static final Key<CpuLimit> TARGET_CPU = SECTION.key("target-cpu", CPU)
            .byDefault("90%")
            .means("CPU use of the process above which low and background groups give way to RPCs");

    public static final Key<Double> HEAP_THRESHOLD = SECTION.key("heap-threshold", SHARE)
            .byDefault("90%")
            .within("above 0 and at most 1", share -> share > 0 && share <= 1, "0.9 for 90%")
            .means("Share of the heap in use after GC above which no low or background task starts."
                    + " `100%` turns the check off");

    static final Key<Duration> HEAP_WAIT = SECTION.key("heap-wait", TIME)
            .byDefault("10s")
            .atLeast("0", "10s")
            .live()
            .means("How long the heap threshold may hold tasks back before they run one at a time. With 0, not at all");

    public static final Key<Duration> SHUTDOWN_GRACE_PERIOD = SECTION.key("shutdown-grace-period", TIME)
            .byDefault("10s")
            .atLeast("0", "10s")
            .means("How long tasks may go on at shutdown before they are cancelled. With 0, not at all");

    /** Returns how many workers there can surely be, those that stand in for blocked ones included. */
    public int mostWorkers() {
        return (int) Math.min(
                Integer.MAX_VALUE,
                (long) requireNonNullElse(threads, 2) + requireNonNullElse(spareThreads, StandIns.MOST_BY_DEFAULT));
    }

    public static ExecutorSettings of(Settings settings) {
        Values values = settings.general();
        return new ExecutorSettings(
                values.given(THREADS),
                values.given(SPARE_THREADS),
                values.get(QUEUE_CAPACITY),
                values.get(CPU_LIMIT),
                values.get(TARGET_CPU),
                values.get(HEAP_THRESHOLD),
                values.get(HEAP_WAIT),
                settings.taskDecorator(),
                settings.entries(GroupSettings.SECTION).stream()
                        .map(GroupSettings::of)
                        .toList());
    }

    /** Finds a group by any spelling of its name. */
    public Optional<GroupSettings> group(String name) {
        String wanted = GroupSettings.identityOf(name);
        return groups.stream()
                .filter(group -> GroupSettings.identityOf(group.name()).equals(wanted))
                .findFirst();
    }

    public record Options(Settings.Builder all) implements ExecutorOptions {
        @Override
        public ExecutorOptions taskDecorator(UnaryOperator<Runnable> decorator) {
            all.taskDecorator(decorator);
            return this;
        }

        @Override
        public ExecutorOptions group(String name, Consumer<GroupOptions> options) {
            options.accept(
                    new GroupSettings.Options(all.entry(GroupSettings.SECTION, GroupSettings.checkedName(name))));
            return this;
        }

        @Override
        public ExecutorOptions threads(int value) {
            return set(THREADS, value);
        }

        @Override
        public ExecutorOptions spareThreads(int value) {
            return set(SPARE_THREADS, value);
        }

        @Override
        public ExecutorOptions queueCapacity(int value) {
            return set(QUEUE_CAPACITY, value);
        }

        @Override
        public ExecutorOptions cpuLimit(CpuLimit value) {
            return set(CPU_LIMIT, value);
        }

        @Override
        public ExecutorOptions targetCpu(CpuLimit value) {
            return set(TARGET_CPU, value);
        }

        @Override
        public ExecutorOptions heapThreshold(double value) {
            return set(HEAP_THRESHOLD, value);
        }

        @Override
        public ExecutorOptions heapWait(Duration value) {
            return set(HEAP_WAIT, value);
        }

        private <T> ExecutorOptions set(Key<T> key, T value) {
            all.general().set(key, value);
            return this;
        }
    }
}
