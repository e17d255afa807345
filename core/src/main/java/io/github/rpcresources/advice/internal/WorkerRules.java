package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Watches the executor for workers that are all blocked while tasks are queued. */
final class WorkerRules {
    private static final long MIN_STALLED_SECONDS = 3;

    private final DefaultPriorityExecutor executor;

    WorkerRules(DefaultPriorityExecutor executor) {
        this.executor = executor;
    }

    Optional<Advice> advise() {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(executor.stalledNanos());
        if (seconds < MIN_STALLED_SECONDS) {
            return Optional.empty();
        }
        String finding = "Every worker has been blocked for " + seconds + " s, using no CPU, while tasks are queued.";
        Integer spares = executor.settings().spareThreads();
        if (spares == null) {
            return Optional.of(
                    new Advice(
                            "executor",
                            finding,
                            "Find what they are blocked on in a thread dump, or move work that mostly waits to an ordinary pool."));
        }
        return Optional.of(new Advice(
                "executor",
                finding,
                "Raise rpc-resources.executor.spare-threads above " + spares
                        + ", or move work that mostly waits to an ordinary pool.",
                Map.of("executor.spare-threads", Long.toString(Math.max(8, 2L * spares)))));
    }
}
