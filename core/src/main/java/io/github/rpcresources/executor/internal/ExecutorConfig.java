package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.GroupOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Checks and keeps what was set through {@link ExecutorOptions}. */
public final class ExecutorConfig implements ExecutorOptions {
    private final Map<String, GroupConfig> groupsByKey = new LinkedHashMap<>();
    private @Nullable Integer threads;
    private int queueCapacity = 10_000;
    private CpuLimit cpuLimit = CpuLimit.unlimited();
    private CpuLimit targetCpu = CpuLimit.percent(90);
    private double heapThreshold = 0.9;
    private UnaryOperator<Runnable> taskDecorator = UnaryOperator.identity();

    @Override
    @CanIgnoreReturnValue
    public ExecutorConfig threads(int threads) {
        if (threads < 1) {
            throw new IllegalArgumentException("threads must be at least 1, such as 8, but was " + threads);
        }
        this.threads = threads;
        return this;
    }

    public @Nullable Integer threads() {
        return threads;
    }

    @Override
    @CanIgnoreReturnValue
    public ExecutorConfig queueCapacity(int tasks) {
        if (tasks < 1) {
            throw new IllegalArgumentException("queue capacity must be at least 1, such as 10000, but was " + tasks);
        }
        this.queueCapacity = tasks;
        return this;
    }

    public int queueCapacity() {
        return queueCapacity;
    }

    @Override
    @CanIgnoreReturnValue
    public ExecutorConfig cpuLimit(CpuLimit limit) {
        this.cpuLimit = requireNonNull(limit, "limit");
        return this;
    }

    public CpuLimit cpuLimit() {
        return cpuLimit;
    }

    @Override
    @CanIgnoreReturnValue
    public ExecutorConfig targetCpu(CpuLimit target) {
        this.targetCpu = requireNonNull(target, "target");
        return this;
    }

    public CpuLimit targetCpu() {
        return targetCpu;
    }

    @Override
    @CanIgnoreReturnValue
    public ExecutorConfig heapThreshold(double share) {
        if (!(share > 0 && share <= 1)) {
            throw new IllegalArgumentException(
                    "heap threshold must be above 0 and at most 1, such as 0.9 for 90%, but was " + share);
        }
        this.heapThreshold = share;
        return this;
    }

    public double heapThreshold() {
        return heapThreshold;
    }

    @Override
    @CanIgnoreReturnValue
    public ExecutorConfig taskDecorator(UnaryOperator<Runnable> decorator) {
        this.taskDecorator = requireNonNull(decorator, "decorator");
        return this;
    }

    public UnaryOperator<Runnable> taskDecorator() {
        return taskDecorator;
    }

    @Override
    @CanIgnoreReturnValue
    public ExecutorConfig group(String name, Consumer<GroupOptions> settings) {
        GroupNames.check(name);
        settings.accept(groupsByKey.computeIfAbsent(GroupNames.key(name), key -> new GroupConfig(name)));
        return this;
    }

    /** Returns the groups in the order in which they were added. */
    public List<GroupConfig> groups() {
        return List.copyOf(groupsByKey.values());
    }
}
