package io.github.rpcresources.executor.internal;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A task's future. It tells the dispatcher when it is cancelled, so that the task gives up its place at once. */
class TaskFuture<T extends @Nullable Object> extends FutureTask<T> {
    private volatile @Nullable Runnable onCancel;

    // Touched by the thread that runs the task.
    private boolean ran;
    private @Nullable Throwable failure;

    TaskFuture(Callable<T> callable) {
        super(callable);
    }

    /** Sets what to do on cancellation. That may run twice if the two race. */
    final void onCancel(Runnable action) {
        onCancel = action;
        if (isDone()) {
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
        onCancel = null;
        if (action != null && isCancelled()) {
            action.run();
        }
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
