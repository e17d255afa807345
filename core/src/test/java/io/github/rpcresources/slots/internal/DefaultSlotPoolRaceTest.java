package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.testing.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DefaultSlotPoolRaceTest {
    private static final int RACES = 100_000;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    /** The rival never waits for a partner, so a busy machine makes the races rarer but not slower. */
    @Test
    void releaseRacingATimeoutOrACancelLosesNoSlot() throws Exception {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).maxWait(Duration.ofMillis(1)));
        AtomicReference<TestTicket> target = new AtomicReference<>();
        Set<TestTicket> cancelled = ConcurrentHashMap.newKeySet();
        AtomicBoolean done = new AtomicBoolean();
        Future<?> rival = threads.submit(() -> {
            while (!done.get()) {
                TestTicket waiter = target.getAndSet(null);
                if (waiter != null && cancelled.contains(waiter)) {
                    waiter.abandon();
                } else if (waiter != null) {
                    test.passMillis(1);
                }
            }
        });
        List<TestTicket> waiters = new ArrayList<>();
        try {
            for (int race = 0; race < RACES; race++) {
                TestTicket holder = test.arrive(Priority.NORMAL);
                TestTicket waiter = test.arrive(Priority.NORMAL);
                waiters.add(waiter);
                boolean cancels = ThreadLocalRandom.current().nextBoolean();
                if (cancels) {
                    cancelled.add(waiter);
                }
                target.set(waiter);
                for (int spin = race % 64; spin > 0; spin--) {
                    Thread.onSpinWait();
                }
                holder.finish(-1);
                while (!cancels
                        && waiter.grants.get() + waiter.refusals.get() == 0
                        && !Thread.currentThread().isInterrupted()) {
                    Thread.onSpinWait(); // One that nobody cancels must hear its outcome, perhaps from the rival.
                }
                waiter.finish(-1);
            }
        } finally {
            done.set(true);
        }
        rival.get();

        assertThat(waiters).allMatch(waiter -> waiter.grants.get() + waiter.refusals.get() <= 1);
        assertThat(waiters)
                .allMatch(waiter -> cancelled.contains(waiter) || waiter.grants.get() + waiter.refusals.get() == 1);
        assertThat(test.pool.inUse()).isZero();
        assertThat(test.pool.waiting()).isZero();
        assertThat(test.pool.stats().waitNanos().total().count()).isEqualTo(2 * RACES);
        assertThat(test.arrive(2, Priority.NORMAL)).map(TestTicket::started).containsExactly(true, false);
    }

    @Test
    void neverMoreInsideThanTheLimit() throws Exception {
        DefaultSlotPool pool = new TestPool(PoolSettings.builder().limit(10).maxWait(Duration.ofHours(1))).pool;
        CountDownLatch start = new CountDownLatch(1);
        CountDownLatch full = new CountDownLatch(1);
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<Future<?>> workers = new ArrayList<>();
        for (int i = 0; i < 64; i++) {
            Priority priority = i % 2 == 0 ? Priority.HIGH : Priority.LOW;
            workers.add(threads.submit(() -> {
                Work.waitFor(start);
                for (int round = 0; round < 100; round++) {
                    try (Slot slot = pool.acquire(priority)) {
                        most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                        Work.waitFor(full);
                        inside.decrementAndGet();
                    }
                }
                return null;
            }));
        }

        start.countDown();
        await().atMost(Duration.ofSeconds(30)).until(() -> pool.waiting() == 54 && inside.get() == 10);
        full.countDown();
        for (Future<?> worker : workers) {
            worker.get();
        }

        assertThat(most).hasValue(10);
        assertThat(pool.inUse()).isZero();
        assertThat(pool.figures().arrivals()).isEqualTo(6400);
    }
}
