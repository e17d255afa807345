package io.github.rpcresources.executor.internal;

import java.util.List;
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
    /** The task that a future stands for, and the dispatcher that has it. */
    record Acceptance(Task task, Dispatcher dispatcher) {}

    /** Null once the future is done: one that the app keeps must not keep the task and its decorator's context alive. */
    private volatile @Nullable Acceptance acceptance;

    // Touched by the thread that runs the task.
    private boolean ran;
    private @Nullable Throwable failure;

    TaskFuture(Callable<T> callable) {
        super(callable);
    }

    /** If this races with a cancel, the dispatcher may hear of that twice. */
    final void acceptedAs(Acceptance accepted) {
        acceptance = accepted;
        if (isDone()) {
            forget(accepted);
        }
    }

    final @Nullable Acceptance acceptance() {
        return acceptance;
    }

    @Override
    protected void done() {
        forget(acceptance);
    }

    private void forget(@Nullable Acceptance accepted) {
        acceptance = null;
        if (accepted != null && isCancelled()) {
            accepted.dispatcher.cancelled(accepted.task);
        }
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        if (isDone()) {
            return super.get();
        }
        try (KnownWait wait = KnownWait.begin(List.of(this))) {
            return super.get();
        }
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (isDone() || timeout <= 0) {
            return super.get(timeout, unit);
        }
        try (KnownWait wait = KnownWait.begin(List.of(this))) {
            return super.get(timeout, unit);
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
