package io.github.rpcresources.executor.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a task's {@link TaskStage} shares with the stages that are chained to it. It is emptied when the task ends, so that
 * a stage which the app keeps does not keep the results of the others.
 */
final class StageFamily {
    private final List<CompletableFuture<?>> stages = new ArrayList<>(2);
    private volatile @Nullable TaskFuture<?> source;

    void begin(TaskFuture<?> task) {
        source = task;
    }

    synchronized void end() {
        source = null;
        stages.clear();
    }

    /** Returns the task's future, until the task has ended. */
    @Nullable
    TaskFuture<?> source() {
        return source;
    }

    synchronized void add(CompletableFuture<?> stage) {
        if (source != null) {
            stages.add(stage);
        }
    }

    /**
     * Returns how many depend on the stages, apart from the stages themselves. Those are the threads that wait, and what
     * is attached without telling a stage, as by {@code allOf} or another future's {@code thenCompose}.
     */
    synchronized int otherDependents() {
        return stages.stream()
                        .mapToInt(CompletableFuture::getNumberOfDependents)
                        .sum()
                - (stages.size() - 1);
    }
}
