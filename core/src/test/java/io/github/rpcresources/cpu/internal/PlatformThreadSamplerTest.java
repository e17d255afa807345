package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the sampler reads, and still sees, beside a great many threads that wait inside callbacks. */
class PlatformThreadSamplerTest {
    private static final int SLEEPERS = 1500;
    private static final Duration ROUND = ofMillis(40);

    private final AtomicInteger readings = new AtomicInteger();
    private final FakeClocks clocks = new FakeClocks() {
        @Override
        public long threadCpuNanos(Thread thread) {
            readings.incrementAndGet();
            return super.threadCpuNanos(thread);
        }
    };
    private final Ledger ledger = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime));
    private final CompletableFuture<Void> wake = new CompletableFuture<>();
    private final List<Thread> threads = new ArrayList<>();

    private void startSleepers(Thread.State shown) {
        AtomicInteger asleep = new AtomicInteger();
        for (int i = 0; i < SLEEPERS; i++) {
            Thread thread = new Thread("sleeper-" + i) {
                @Override
                public void run() {
                    try (CpuScope scope = ledger.open("sleepers")) {
                        clocks.work(Duration.ofNanos(1000));
                        asleep.incrementAndGet();
                        wake.join();
                    }
                }

                @Override
                public State getState() {
                    return isAlive() ? shown : super.getState();
                }
            };
            threads.add(thread);
            thread.start();
        }
        eventually(() -> asleep.get() == SLEEPERS);
    }

    @AfterEach
    void endTheSleepers() throws InterruptedException {
        wake.complete(null);
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private void idleFor(Duration time) {
        for (long round = 0; round < time.dividedBy(ROUND); round++) {
            clocks.pass(ROUND);
            ledger.sample();
        }
    }

    /** A thread that waits for a socket is runnable. */
    @ParameterizedTest
    @EnumSource(names = {"WAITING", "RUNNABLE"})
    void readingsAreBoundedAndAComputingThreadIsStillFollowed(Thread.State shown) {
        startSleepers(shown);
        idleFor(ofSeconds(30));
        assertThat(ledger.scopes().get("sleepers").cpuNanos()).isEqualTo(SLEEPERS * 1000L);

        readings.set(0);
        idleFor(ofSeconds(10));
        assertThat(readings.get() / 10).as("readings a second").isLessThan(2500);

        try (CpuScope scope = ledger.open("runaway")) {
            for (int round = 0; round < 25; round++) {
                clocks.work(ROUND);
                ledger.sample();
            }
            assertThat(Duration.ofNanos(ledger.scopes().get("runaway").cpuNanos()))
                    .isGreaterThanOrEqualTo(ofMillis(880));
        }
    }

    @Test
    void hiddenThreadsAmongManyAreFoundAFewAtATime(@TempDir Path root) throws IOException {
        for (int id = 0; id < 370; id++) {
            Files.writeString(
                    Files.createDirectories(root.resolve("proc/self/task/" + id))
                            .resolve("stat"),
                    id + " (GC Thread#1) S 1 1 1 0 -1 64 9 0 0 0 150 50 0 0 20 0 31 0\n");
        }
        var hidden = new HiddenThreads(root.resolve("proc/self/task"));

        assertThat(IntStream.range(0, 3).map(read -> hidden.read().size())).containsExactly(300, 350, 370);
    }
}
