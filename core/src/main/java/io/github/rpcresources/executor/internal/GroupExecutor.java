package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.executor.ResumableTask;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The {@link ExecutorService} face of a group, for tasks of one priority and reservation. Null is the group's own. */
final class GroupExecutor extends AbstractExecutorService implements TaskGroup {
    private final GroupHandle group;
    private final @Nullable Priority priority;
    private final @Nullable Long reservedBytes;

    GroupExecutor(GroupHandle group, @Nullable Priority priority, @Nullable Long reservedBytes) {
        this.group = group;
        this.priority = priority;
        this.reservedBytes = reservedBytes;
    }

    @Override
    public String name() {
        return group.name();
    }

    @Override
    public TaskGroup withPriority(Priority priority) {
        return new GroupExecutor(group, requireNonNull(priority, "priority"), reservedBytes);
    }

    @Override
    public TaskGroup withReservation(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("a reservation must be 0 or more bytes, but was " + bytes);
        }
        return new GroupExecutor(group, priority, bytes);
    }

    @Override
    public void execute(Runnable command) {
        group.submit(requireNonNull(command, "command"), priority, reservedBytes);
    }

    @Override
    public Future<Void> submitResumable(ResumableTask task) {
        ResumableFuture future = new ResumableFuture(requireNonNull(task, "task"));
        execute(future);
        return future;
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return TaskStage.submit(this, requireNonNull(task, "task"));
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> callable) {
        return new TaskFuture<>(callable);
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Runnable runnable, T value) {
        return new TaskFuture<>(Executors.callable(runnable, value));
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("centuries have passed", e);
        }
    }

    /** The inherited method hides each future inside another, where cancelling it would not reach the dispatcher. */
    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        if (tasks.isEmpty()) {
            throw new IllegalArgumentException("invokeAny needs at least one task");
        }
        long deadline = System.nanoTime() + Math.max(0, unit.toNanos(timeout));
        BlockingQueue<Future<T>> ended = new LinkedBlockingQueue<>();
        List<TaskFuture<T>> futures = new ArrayList<>();
        try {
            for (Callable<T> task : tasks) {
                TaskFuture<T> future = new TaskFuture<>(task) {
                    @Override
                    protected void done() {
                        super.done();
                        ended.add(this);
                    }
                };
                futures.add(future);
                execute(future);
            }
            return firstResult(ended, futures, deadline);
        } finally {
            futures.forEach(future -> future.cancel(true));
        }
    }

    private static <T> T firstResult(BlockingQueue<Future<T>> ended, List<TaskFuture<T>> futures, long deadline)
            throws InterruptedException, ExecutionException, TimeoutException {
        Throwable failure = null;
        for (int i = 0; i < futures.size(); i++) {
            Future<T> future = nextToEnd(ended, futures, deadline);
            if (future == null) {
                throw new TimeoutException("no task succeeded in time");
            }
            try {
                return future.get();
            } catch (ExecutionException e) {
                failure = e.getCause();
            } catch (CancellationException e) {
                failure = e;
            }
        }
        throw new ExecutionException(failure);
    }

    private static <T> @Nullable Future<T> nextToEnd(
            BlockingQueue<Future<T>> ended, List<TaskFuture<T>> futures, long deadline) throws InterruptedException {
        if (!ended.isEmpty()) {
            return ended.poll();
        }
        try (KnownWait wait = KnownWait.begin(futures)) {
            return ended.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public void shutdown() {
        group.lifecycle.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return group.lifecycle.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return group.lifecycle.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return group.lifecycle.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return group.lifecycle.awaitTermination(unit.toNanos(timeout));
    }

    @Override
    public String toString() {
        return "TaskGroup[" + name() + "]";
    }
}
