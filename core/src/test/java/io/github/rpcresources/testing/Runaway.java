package io.github.rpcresources.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.Tasks;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Work that goes on until a checkpoint stops it or the test lets it go. */
public final class Runaway implements Runnable {
    public final CountDownLatch started = new CountDownLatch(1);

    private final CompletableFuture<String> ending = new CompletableFuture<>();
    private final AtomicLong checkpoints = new AtomicLong();
    private volatile boolean released;

    @Override
    public void run() {
        started.countDown();
        long start = System.nanoTime();
        try {
            while (!released && System.nanoTime() - start < TimeUnit.SECONDS.toNanos(60)) {
                Work.spin(Duration.ofNanos(100_000));
                Tasks.checkpoint();
                checkpoints.incrementAndGet();
            }
            ending.complete("not stopped");
        } catch (CancellationException e) {
            ending.complete(e.getMessage());
            throw e;
        }
    }

    /** Waits for the work to be stopped, and returns what it was told. */
    public String stopMessage() {
        return ending.orTimeout(90, TimeUnit.SECONDS).join();
    }

    /** Checks that the work passes further checkpoints, and then lets it end. */
    public void assertGoesOn() {
        long seen = checkpoints.get();
        Eventually.eventually(() -> checkpoints.get() > seen + 200 || ending.isDone());
        released = true;
        assertThat(stopMessage()).isEqualTo("not stopped");
    }
}
