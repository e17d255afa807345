package io.github.rpcresources.cpu.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.JvmClocks;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class AccountStacksTest {
    private final FakeClocks clocks = new FakeClocks();
    private final Ledger ledger = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime));

    @Test
    void theCommonPoolsWorkersKeepOneStackEachThoughTheyEraseTheirThreadLocals() {
        Set<Thread> workers = ConcurrentHashMap.newKeySet();

        for (int i = 0; i < 2000; i++) {
            CountDownLatch done = new CountDownLatch(1);
            ForkJoinPool.commonPool().execute(() -> {
                workers.add(Thread.currentThread());
                ledger.open("work").close();
                done.countDown();
            });
            Work.waitFor(done);
        }

        assertThat(ledger.stacks().platformThreads()).isEqualTo(workers.size());
    }

    @Test
    @Tag("matrix")
    @Timeout(value = 10, unit = TimeUnit.MINUTES) // Each start waits for the new thread to get a core.
    void shortLivedThreadsAreCountedExactlyAndThenForgotten() throws Exception {
        StripedHistogram histogram = new SlidingWindows(clocks::nanoTime).histogram();
        Ledger real = new Ledger(true, new JvmClocks(), new SlidingWindows(System::nanoTime));
        Runnable recordOnce = () -> {
            try (CpuScope scope = real.open("brief")) {
                histogram.record(1);
            }
        };
        for (int round = 0; round < 2_000; round++) {
            List<Thread> threads = Stream.generate(() -> new Thread(null, recordOnce, "brief", 64 * 1024))
                    .limit(50)
                    .toList();
            threads.forEach(Thread::start);
            for (Thread thread : threads) {
                thread.join();
            }
            real.sample();
        }

        assertThat(histogram.total().count()).isEqualTo(100_000);
        assertThat(real.stacks().platformThreads()).isZero();
    }
}
