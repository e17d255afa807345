package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.executor.ResumableTask;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.policy.Priority;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.core.task.support.TaskExecutorAdapter;

/**
 * A task group that is also one of Spring's executors, so that {@code @Async} returns the group's own futures. The
 * superclass brings whatever else that takes in this version of Spring.
 */
final class TaskGroupBean extends TaskExecutorAdapter implements TaskGroup {
    private final TaskGroup group;

    TaskGroupBean(TaskGroup group) {
        super(group);
        this.group = group;
    }

    /** Spring's callers expect its own exception, and everybody the group's reason. */
    private static <T extends @Nullable Object> T accepted(Supplier<T> submission) {
        try {
            return submission.get();
        } catch (RejectedExecutionException refusal) {
            throw new TaskRejectedException(String.valueOf(refusal.getMessage()), refusal);
        }
    }

    @Override
    public void execute(Runnable task) {
        var unused = accepted(() -> {
            group.execute(task);
            return task;
        });
    }

    @Override
    public Future<?> submit(Runnable task) {
        return accepted(() -> group.submit(task));
    }

    @Override
    public <T> Future<T> submit(Runnable task, T result) {
        return accepted(() -> group.submit(task, result));
    }

    @Override
    public <T> Future<T> submit(Callable<T> task) {
        return accepted(() -> group.submit(task));
    }

    @Override
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return submitCompletable(Executors.<Void>callable(task, null));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return accepted(() -> group.submitCompletable(task));
    }

    @Override
    public Future<Void> submitResumable(ResumableTask task) {
        return accepted(() -> group.submitResumable(task));
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return group.invokeAll(tasks);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        return group.invokeAll(tasks, timeout, unit);
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        return group.invokeAny(tasks);
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return group.invokeAny(tasks, timeout, unit);
    }

    @Override
    public String name() {
        return group.name();
    }

    @Override
    public TaskGroup withPriority(Priority priority) {
        return new TaskGroupBean(group.withPriority(priority));
    }

    @Override
    public TaskGroup withReservation(long bytes) {
        return new TaskGroupBean(group.withReservation(bytes));
    }

    @Override
    public void shutdown() {
        group.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return group.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return group.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return group.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return group.awaitTermination(timeout, unit);
    }

    @Override
    public String toString() {
        return group.toString();
    }
}
