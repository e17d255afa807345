package io.github.rpcresources.executor.internal;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A task's future. It tells the dispatcher when it is cancelled, and when another task waits for it, so that either
 * gives up its place at once.
 */
class TaskFuture<T extends @Nullable Object> extends FutureTask<T> {
    private volatile @Nullable Task task;
    private volatile @Nullable Runnable onCancel;

    // Touched by the thread that runs the task.
    private boolean ran;
    private @Nullable Throwable failure;

    TaskFuture(Callable<T> callable) {
        super(callable);
    }

    /** Sets the task, and what to do on cancellation. That may run twice if the two race. */
    final void acceptedAs(Task accepted, Runnable action) {
        task = accepted;
        onCancel = action;
        if (isDone()) {
            task = null;
            onCancel = null;
            if (isCancelled()) {
                action.run();
            }
        }
    }

    @Override
    protected void done() {
        Runnable action = onCancel;
        // A future that the app keeps must not keep the task and its decorator's context alive.
        task = null;
        onCancel = null;
        if (action != null && isCancelled()) {
            action.run();
        }
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        if (isDone() || !(Thread.currentThread() instanceof Worker worker)) {
            return super.get();
        }
        try {
            worker.beginWait(unfinished(List.of(this)));
            return super.get();
        } finally {
            worker.endWait();
        }
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (isDone() || timeout <= 0 || !(Thread.currentThread() instanceof Worker worker)) {
            return super.get(timeout, unit);
        }
        try {
            worker.beginWait(unfinished(List.of(this)));
            return super.get(timeout, unit);
        } finally {
            worker.endWait();
        }
    }

    /** Returns the tasks of those futures that are not done. */
    static List<Task> unfinished(List<? extends TaskFuture<?>> futures) {
        return futures.stream()
                .map((TaskFuture<?> future) -> future.task)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public final void run() {
        ran = true;
        runTurn();
    }

    void runTurn() {
        super.run();
    }

    @Override
    protected final void setException(Throwable thrown) {
        failure = thrown;
        super.setException(thrown);
    }

    final @Nullable Throwable failure() {
        return failure;
    }

    /** Fails the future if the decorator kept the last turn from running, since nothing else would complete it. */
    final boolean failIfNotRun(@Nullable Throwable thrown) {
        boolean skipped = !ran && !isDone();
        ran = false;
        if (skipped) {
            setException(
                    thrown != null ? thrown : new IllegalStateException("the task decorator did not run the task"));
        }
        return skipped;
    }
}
