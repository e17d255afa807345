package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.executor.ResumableTask;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A resumable task's future. Each run on a worker is one turn of steps; on any other thread it is all of them. */
final class ResumableFuture extends TaskFuture<@Nullable Void> {
    private final Steps steps;

    ResumableFuture(ResumableTask task) {
        this(new Steps(task));
    }

    private ResumableFuture(Steps steps) {
        super(steps);
        this.steps = steps;
        steps.future = this;
    }

    @Override
    void runTurn() {
        if (runAndReset() && steps.task == null) {
            set(null);
        }
    }

    private static final class Steps implements Callable<@Nullable Void> {
        /** Null once the work is done. */
        @Nullable
        ResumableTask task;

        @Nullable
        ResumableFuture future;

        Steps(ResumableTask task) {
            this.task = task;
        }

        @Override
        public @Nullable Void call() throws Exception {
            ResumableFuture own = requireNonNull(future);
            while (task != null && !own.isCancelled()) {
                Worker.stopWithTheCall();
                if (task.step()) {
                    task = null;
                } else if (Thread.currentThread() instanceof Worker worker && worker.mustLeave(own)) {
                    break;
                }
            }
            return null;
        }
    }
}
