package io.github.rpcresources.executor;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.internal.GroupNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Settings of the priority executor. They are read once, when the executor is made. */
public final class ExecutorOptions {
    private final Map<String, GroupOptions> groupsByKey = new LinkedHashMap<>();
    private @Nullable Integer threads;
    private int queueCapacity = 10_000;
    private CpuLimit cpuLimit = CpuLimit.unlimited();
    private CpuLimit targetCpu = CpuLimit.percent(90);
    private double heapThreshold = 0.9;
    private UnaryOperator<Runnable> taskDecorator = UnaryOperator.identity();

    /** Creates the default settings, with no groups. */
    public ExecutorOptions() {}

    /** Sets how many tasks run at once. By default one for each CPU that the process may use, and at least 2. */
    @CanIgnoreReturnValue
    public ExecutorOptions threads(int threads) {
        if (threads < 1) {
            throw new IllegalArgumentException("threads must be at least 1, such as 8, but was " + threads);
        }
        this.threads = threads;
        return this;
    }

    /** Returns how many tasks run at once, if set. */
    public @Nullable Integer threads() {
        return threads;
    }

    /** Sets how many tasks each group may have waiting to start. By default 10,000. */
    @CanIgnoreReturnValue
    public ExecutorOptions queueCapacity(int tasks) {
        if (tasks < 1) {
            throw new IllegalArgumentException("queue capacity must be at least 1, such as 10000, but was " + tasks);
        }
        this.queueCapacity = tasks;
        return this;
    }

    /** Returns how many tasks each group may have waiting to start. */
    public int queueCapacity() {
        return queueCapacity;
    }

    /** Limits the CPU of all groups together. Unlimited by default. */
    @CanIgnoreReturnValue
    public ExecutorOptions cpuLimit(CpuLimit limit) {
        this.cpuLimit = requireNonNull(limit, "limit");
        return this;
    }

    /** Returns the limit for all groups together. */
    public CpuLimit cpuLimit() {
        return cpuLimit;
    }

    /** Sets the CPU use of the process above which low and background tasks give way to RPCs. By default 90%. */
    @CanIgnoreReturnValue
    public ExecutorOptions targetCpu(CpuLimit target) {
        this.targetCpu = requireNonNull(target, "target");
        return this;
    }

    /** Returns the CPU use of the process above which tasks give way to RPCs. */
    public CpuLimit targetCpu() {
        return targetCpu;
    }

    /**
     * Sets the share of the maximum heap, in use after garbage collection, above which no low or background task
     * starts. By default 0.9; 1 turns the check off.
     */
    @CanIgnoreReturnValue
    public ExecutorOptions heapThreshold(double share) {
        if (!(share > 0 && share <= 1)) {
            throw new IllegalArgumentException(
                    "heap threshold must be above 0 and at most 1, such as 0.9 for 90%, but was " + share);
        }
        this.heapThreshold = share;
        return this;
    }

    /** Returns the share of the heap above which no low or background task starts. */
    public double heapThreshold() {
        return heapThreshold;
    }

    /**
     * Wraps every task on the thread that submits it, usually to carry context over. The wrapper must run the task on
     * the thread that calls it. A resumable task is wrapped once, and its wrapper runs each time that it resumes.
     */
    @CanIgnoreReturnValue
    public ExecutorOptions taskDecorator(UnaryOperator<Runnable> decorator) {
        this.taskDecorator = requireNonNull(decorator, "decorator");
        return this;
    }

    /** Returns what wraps every task. */
    public UnaryOperator<Runnable> taskDecorator() {
        return taskDecorator;
    }

    /** Adds a group, or changes the one whose name differs from this only in case and dashes. */
    @CanIgnoreReturnValue
    public ExecutorOptions group(String name, Consumer<GroupOptions> settings) {
        GroupNames.check(name);
        settings.accept(groupsByKey.computeIfAbsent(GroupNames.key(name), key -> new GroupOptions(name)));
        return this;
    }

    /** Returns the groups in the order in which they were added. */
    public List<GroupOptions> groups() {
        return List.copyOf(groupsByKey.values());
    }
}
