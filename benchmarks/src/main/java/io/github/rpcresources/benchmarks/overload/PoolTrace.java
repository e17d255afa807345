package io.github.rpcresources.benchmarks.overload;

import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Prints the state of our pool to standard error whenever it has changed, to explain a row's figures. */
final class PoolTrace {
    private static final long PERIOD_MILLIS = 100;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final long start = System.nanoTime();
    private String latest = "";

    PoolTrace(Callable<String> pool) {
        var unused = timer.scheduleWithFixedDelay(() -> print(pool), 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void print(Callable<String> pool) {
        try {
            String state = pool.call();
            if (!state.equals(latest)) {
                System.err.printf("%5.1f s: %s%n", (System.nanoTime() - start) / 1e9, state);
            }
            latest = state;
        } catch (Exception e) {
            System.err.println("The pool could not be read: " + e);
        }
    }

    void stop() {
        timer.shutdown();
    }
}
