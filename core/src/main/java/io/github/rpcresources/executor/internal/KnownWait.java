package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Origin;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for tasks, from {@link #begin} to {@link #close}. The tasks learn whom the
 * thread works for. If it is a worker, its own task gives up its place meanwhile.
 */
public final class KnownWait implements AutoCloseable {
    private final List<Task> tasks;
    private final @Nullable Origin waiter;

    private KnownWait(List<Task> tasks, @Nullable Origin waiter) {
        this.tasks = tasks;
        this.waiter = waiter;
    }

    /** Waits for the first of some futures of one run queue. Those that are done do not count. */
    static KnownWait begin(List<? extends TaskFuture<?>> futures) {
        List<TaskFuture.Acceptance> unfinished = futures.stream()
                .map((TaskFuture<?> future) -> future.acceptance())
                .filter(Objects::nonNull)
                .toList();
        var wait = new KnownWait(
                unfinished.stream().map(TaskFuture.Acceptance::task).toList(),
                unfinished.isEmpty() ? null : unfinished.get(0).dispatcher().callingOrigin());
        return wait.tasks.isEmpty() ? wait : wait.announce(worker -> worker.beginWait(wait.tasks));
    }

    /**
     * Waits for any future. One of ours announces its own task. Any other does not tell which task will complete it, so
     * the wait is for all that the calling task has submitted.
     */
    public static KnownWait beginFor(Future<?> future) {
        var wait = new KnownWait(List.of(), null);
        boolean ours = future instanceof TaskFuture || (future instanceof TaskStage<?> stage && stage.isFirst());
        return ours || future.isDone() ? wait : wait.announce(worker -> worker.beginWaitForSubmissions(future));
    }

    private KnownWait announce(Consumer<Worker> begin) {
        try {
            tasks.forEach(task -> task.origin.addWaiter(waiter));
            if (Thread.currentThread() instanceof Worker worker) {
                begin.accept(worker);
            }
            return this;
        } catch (Throwable failure) {
            close();
            throw failure;
        }
    }

    @Override
    public void close() {
        if (Thread.currentThread() instanceof Worker worker) {
            worker.endWait();
        }
        tasks.forEach(task -> task.origin.removeWaiter(waiter));
    }
}
