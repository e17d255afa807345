package io.github.rpcresources.executor.internal;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A task's result as a {@link CompletableFuture}, or a stage that is chained to it. It knows its task, so a wait for it
 * is a known one, and it ends however the task does.
 *
 * <p>As with {@code supplyAsync}, completing or cancelling it skips a task that has not started, and leaves one that has.
 */
final class TaskStage<T extends @Nullable Object> extends CompletableFuture<T> {
    private final StageFamily family;
    private final boolean first;

    private TaskStage(StageFamily family, boolean first) {
        this.family = family;
        this.first = first;
    }

    static <T extends @Nullable Object> TaskStage<T> submit(GroupExecutor group, Callable<T> work) {
        var family = new StageFamily();
        TaskStage<T> result = new TaskStage<>(family, true);
        TaskFuture<@Nullable T> source = new TaskFuture<>(() -> result.isDone() ? null : work.call()) {
            @Override
            protected void done() {
                super.done();
                result.endAs(this);
            }
        };
        family.begin(source);
        family.add(result);
        group.execute(source);
        TaskFuture.Acceptance accepted = source.acceptance();
        if (accepted != null) {
            accepted.task().origin.setStages(family);
        }
        return result;
    }

    /** Takes a future that is done, and so does not block. */
    private void endAs(TaskFuture<@Nullable T> ended) {
        family.end();
        if (ended.isCancelled()) {
            cancel(false);
            return;
        }
        try {
            complete(ended.get());
        } catch (ExecutionException | InterruptedException failure) {
            Throwable cause = failure.getCause();
            completeExceptionally(cause instanceof CompletionException ? cause : new CompletionException(cause));
        }
    }

    /** Returns whether the task is all that this waits for. */
    boolean isFirst() {
        return first;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        TaskFuture<?> task = family.source();
        TaskFuture.Acceptance accepted = task == null ? null : task.acceptance();
        if (accepted != null) {
            accepted.task().origin.addListener(accepted.dispatcher().callingOrigin());
        }
        TaskStage<U> stage = new TaskStage<>(family, false);
        family.add(stage);
        return stage;
    }

    private KnownWait beginWait() {
        TaskFuture<?> task = family.source();
        return KnownWait.begin(task == null || isDone() ? List.of() : List.of(task));
    }

    @Override
    public T join() {
        try (KnownWait wait = beginWait()) {
            return super.join();
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        try (KnownWait wait = beginWait()) {
            return super.get();
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (timeout <= 0) {
            return super.get(timeout, unit);
        }
        try (KnownWait wait = beginWait()) {
            return super.get(timeout, unit);
        }
    }
}
