package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Origin;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for the first of some tasks to end, from {@link #begin} to {@link #close}. The tasks learn whom the
 * thread works for. If it is a worker, its own task gives up its place meanwhile.
 */
final class KnownWait implements AutoCloseable {
    private final List<Task> tasks;
    private final @Nullable Origin waiter;

    private KnownWait(List<Task> tasks, @Nullable Origin waiter) {
        this.tasks = tasks;
        this.waiter = waiter;
    }

    /** Takes futures of one run queue. Those that are done do not count. */
    static KnownWait begin(List<? extends TaskFuture<?>> futures) {
        List<TaskFuture.Acceptance> unfinished = futures.stream()
                .map((TaskFuture<?> future) -> future.acceptance())
                .filter(Objects::nonNull)
                .toList();
        var wait = new KnownWait(
                unfinished.stream().map(TaskFuture.Acceptance::task).toList(),
                unfinished.isEmpty() ? null : unfinished.get(0).dispatcher().callingOrigin());
        if (!wait.tasks.isEmpty() && Thread.currentThread() instanceof Worker worker) {
            worker.beginWait(wait.tasks);
        }
        wait.tasks.forEach(task -> task.origin.addWaiter(wait.waiter));
        return wait;
    }

    @Override
    public void close() {
        if (Thread.currentThread() instanceof Worker worker) {
            worker.endWait();
        }
        tasks.forEach(task -> task.origin.removeWaiter(waiter));
    }
}
