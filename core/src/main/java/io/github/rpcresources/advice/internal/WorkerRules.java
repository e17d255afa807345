package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Facts;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Says when the executor's workers are all blocked while tasks are queued. */
public final class WorkerRules {
    private static final long MIN_STALLED_SECONDS = 3;

    private WorkerRules() {}

    public static List<Advice> advise(Facts facts) {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(facts.series().sum(CoreTotals.WORKERS_STALLED));
        if (seconds < MIN_STALLED_SECONDS) {
            return List.of();
        }
        String finding = "Every worker has been blocked for " + seconds + " s, using no CPU, while tasks are queued.";
        Integer spares = ExecutorSettings.of(facts.settings()).spareThreads();
        if (spares == null) {
            return List.of(new Advice(
                            "executor",
                            finding,
                            "Find what they are blocked on in a thread dump, or move work that mostly waits to an ordinary pool.",
                            Map.of())
                    .at(Advice.Level.URGENT));
        }
        return List.of(new Advice(
                        "executor",
                        finding,
                        "Raise rpc-resources.executor.spare-threads above " + spares
                                + ", or move work that mostly waits to an ordinary pool.",
                        Map.of("executor.spare-threads", Long.toString(Math.max(8, 2L * spares))))
                .at(Advice.Level.URGENT));
    }
}
