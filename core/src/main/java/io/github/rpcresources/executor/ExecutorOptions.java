package io.github.rpcresources.executor;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Settings of the priority executor. Not for implementing. */
public interface ExecutorOptions {
    /** Sets how many tasks run at once. By default one for each CPU that the process may use, and at least 2. */
    @CanIgnoreReturnValue
    ExecutorOptions threads(int threads);

    /**
     * Sets the most extra workers that may stand in for those whose tasks are blocked. By default 8 start at once, and up
     * to 256 while a queue stands still. A task in a known wait, or whose own submissions are queued, gets one even with 0.
     */
    @CanIgnoreReturnValue
    ExecutorOptions spareThreads(int threads);

    /** Sets how many tasks each group may have waiting to start. By default 10,000. */
    @CanIgnoreReturnValue
    ExecutorOptions queueCapacity(int tasks);

    /** Limits the CPU of all groups together. Unlimited by default. */
    @CanIgnoreReturnValue
    ExecutorOptions cpuLimit(CpuLimit limit);

    /** Sets the CPU use of the process above which low and background tasks give way to RPCs. By default 90%. */
    @CanIgnoreReturnValue
    ExecutorOptions targetCpu(CpuLimit target);

    /**
     * Sets the share of the maximum heap, in use after garbage collection, above which no low or background task
     * starts. By default 0.9; 1 turns the check off.
     */
    @CanIgnoreReturnValue
    ExecutorOptions heapThreshold(double share);

    /**
     * Sets how long the heap threshold may hold tasks back before they run one at a time. By default 10 seconds.
     */
    @CanIgnoreReturnValue
    ExecutorOptions heapWait(Duration wait);

    /**
     * Wraps every task on the thread that submits it, usually to carry context over. The wrapper must run the task on
     * the thread that calls it. A resumable task is wrapped once, and its wrapper runs each time that it resumes.
     */
    @CanIgnoreReturnValue
    ExecutorOptions taskDecorator(UnaryOperator<Runnable> decorator);

    /** Adds a group, or changes the one whose name differs from this only in case and dashes. */
    @CanIgnoreReturnValue
    ExecutorOptions group(String name, Consumer<GroupOptions> settings);
}
