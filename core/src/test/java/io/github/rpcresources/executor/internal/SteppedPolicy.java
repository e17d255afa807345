package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Drives a {@link SchedulingPolicy} by hand, one change at a time. No task really runs. */
final class SteppedPolicy {
    final FakeClocks clocks = new FakeClocks();
    final FakeHeap heap = new FakeHeap();
    final SchedulingPolicy policy;

    /** Has the groups "jobs" and "other". */
    SteppedPolicy(int threads, Consumer<GroupOptions> jobs) {
        this(options -> options.threads(threads).group("jobs", jobs).group("other", group -> {}));
    }

    SteppedPolicy(Consumer<ExecutorOptions> options) {
        ExecutorSettings settings =
                ExecutorSettings.of(Settings.builder().executor(options).build());
        policy = new SchedulingPolicy(settings, clocks, new SlidingWindows(clocks::nanoTime), new FakeLoad(), heap);
    }

    GroupState group(String name) {
        return policy.groups.stream()
                .filter(group -> group.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    @CanIgnoreReturnValue
    Task submit(String group) {
        return submit(group, Priority.NORMAL);
    }

    @CanIgnoreReturnValue
    Task submit(String group, Priority priority) {
        Runnable nothing = () -> {};
        var task = new Task(group(group).runQueue(priority), 0, null, new TaskOrigin(priority, null), nothing, nothing);
        locked(() -> policy.add(task, now()));
        return task;
    }

    /** Submits a task as the running {@code parent} would. */
    @CanIgnoreReturnValue
    Task submitFrom(Task parent, String group) {
        Task child = submit(group);
        Submissions.adopt(parent, child);
        return child;
    }

    /** Submits a task that may start at once, and starts it. */
    @CanIgnoreReturnValue
    Task start(String group) {
        Task task = submit(group);
        assertThat(startWhatMay()).containsExactly(task);
        return task;
    }

    /** Starts a turn of every task that may have one, and returns those in order. */
    @CanIgnoreReturnValue
    List<Task> startWhatMay() {
        List<Task> started = new ArrayList<>();
        locked(() -> {
            for (Task task = policy.next(now()); task != null; task = policy.next(now())) {
                policy.run(task, now());
                started.add(task);
            }
        });
        return started;
    }

    /** Lets the time pass, and charges it to the task as CPU. */
    void compute(Task task, Duration time) {
        clocks.pass(time);
        locked(() -> policy.charge(task, time.toNanos(), 0, now()));
    }

    void suspend(Task task) {
        locked(() -> policy.suspend(task, now()));
    }

    void waitFor(Task waiter, Task awaited) {
        locked(() -> policy.waiters.beginWait(waiter, List.of(awaited), false));
    }

    void setBlocked(Task task, boolean blocked) {
        locked(() -> policy.waiters.setBlocked(task, blocked));
    }

    void end(Task task) {
        locked(() -> policy.end(task, Task.Outcome.COMPLETED, now()));
    }

    long now() {
        return clocks.nanoTime();
    }

    void locked(Runnable change) {
        synchronized (policy.lock) {
            change.run();
        }
    }
}
