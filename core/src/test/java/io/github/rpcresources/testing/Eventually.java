package io.github.rpcresources.testing;

import static org.awaitility.Awaitility.await;

import io.github.rpcresources.executor.internal.Worker;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for what another thread is about to do, for long enough that a busy machine fails no test. */
public final class Eventually {
    private Eventually() {}

    public static void eventually(Callable<Boolean> condition) {
        patiently().until(condition);
    }

    public static void eventually(ThrowingRunnable assertion) {
        patiently().untilAsserted(assertion);
    }

    /** Waits until the executor's workers are idle, or have come to a latch or the like. */
    public static void workersPark() {
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread instanceof Worker)
                .allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING));
    }

    private static ConditionFactory patiently() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(60));
    }
}
