package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.SlotRefusedException;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotPoolTest {
    private final TestPool test =
            new TestPool(PoolSettings.builder().limit(1).queueCapacity(100_000).maxWait(Duration.ofHours(1)));
    private final DefaultSlotPool pool = test.pool;

    @Test
    void acquireBlocksUntilASlotIsFree() throws Exception {
        Slot held = pool.acquire(NORMAL);
        FutureTask<Slot> waiter = new FutureTask<>(() -> pool.acquire(NORMAL));
        new Thread(waiter).start();
        await().until(() -> pool.waiting() == 1);

        held.close();
        held.close();

        try (Slot granted = waiter.get()) {
            assertThat(pool.inUse()).isOne();
        }
        assertThat(pool.inUse()).isZero();
    }

    @Test
    void interruptedWaiterHoldsNothing() throws InterruptedException {
        Slot held = pool.acquire(NORMAL);
        FutureTask<Slot> waiter = new FutureTask<>(() -> pool.acquire(NORMAL));
        Thread thread = new Thread(waiter);
        thread.start();
        await().until(() -> pool.waiting() == 1);

        thread.interrupt();

        assertThatThrownBy(waiter::get).hasCauseInstanceOf(InterruptedException.class);
        held.close();
        assertThat(pool.inUse() + pool.waiting()).isZero();
    }

    @Test
    void acquiringTwiceEndsInARefusalEvenIfTheTimerNeverRuns() throws InterruptedException {
        TestPool realTime =
                new TestPool(PoolSettings.builder().limit(1).maxWait(Duration.ofMillis(5)), new FakeClocks() {
                    @Override
                    public long nanoTime() {
                        return System.nanoTime();
                    }
                });

        try (Slot held = realTime.pool.acquire(NORMAL)) {
            assertThatThrownBy(() -> realTime.pool.acquire(NORMAL))
                    .isInstanceOfSatisfying(
                            SlotRefusedException.class,
                            e -> assertThat(e.reason()).isEqualTo(RefusalReason.MAX_WAIT));
        }
    }

    @Test
    void tryAcquireNeverWaitsAndIsCountedButNotLogged() {
        try (CapturedWarnings warnings = new CapturedWarnings(SlotPool.class.getName());
                Slot held = pool.tryAcquire(LOW).orElseThrow()) {
            assertThat(pool.tryAcquire(CRITICAL)).isEmpty();

            assertThat(pool.rejected(RefusalReason.NO_FREE_SLOT)).isOne();
            assertThat(pool.arrivals()).isEqualTo(2);
            assertThat(warnings.messages()).isEmpty();
        }
    }

    @Test
    void futureFailsWithTheReason() {
        Slot held = pool.acquireAsync(NORMAL).join();
        CompletableFuture<Slot> queued = pool.acquireAsync(NORMAL);

        test.pools.close();

        for (CompletableFuture<Slot> future : List.of(queued, pool.acquireAsync(NORMAL))) {
            assertThatThrownBy(future::join)
                    .cause()
                    .isInstanceOf(SlotRefusedException.class)
                    .hasMessageContaining("shutdown");
        }
        held.close();
    }

    @Test
    void endingTheFutureOrAChainedStageGivesUpTheWait() {
        Slot held = pool.acquireAsync(NORMAL).join();

        pool.acquireAsync(NORMAL).cancel(false);
        pool.acquireAsync(NORMAL).complete(null);
        pool.acquireAsync(NORMAL).thenAccept(Slot::close).cancel(false);
        pool.acquireAsync(NORMAL)
                .thenApply(slot -> slot)
                .thenAccept(Slot::close)
                .completeExceptionally(new TimeoutException());

        assertThat(pool.waiting()).isZero();
        held.close();
        assertThat(pool.inUse()).isZero();
    }

    @Test
    void cancellingAfterTheGrantLeavesTheSlotWithItsHolder() {
        Slot held = pool.acquireAsync(NORMAL).join();
        CompletableFuture<Slot> future = pool.acquireAsync(NORMAL);
        held.close();

        assertThat(future.cancel(false)).isFalse();
        assertThat(pool.inUse()).isOne();
    }

    @Test
    void longChainOfCompletionsDoesNotOverflowTheStack() {
        Slot held = pool.acquireAsync(NORMAL).join();
        List<CompletableFuture<Void>> chain = IntStream.range(0, 50_000)
                .mapToObj(i -> pool.acquireAsync(NORMAL).thenAccept(Slot::close))
                .toList();

        held.close();

        assertThat(chain).allMatch(stage -> stage.isDone() && !stage.isCompletedExceptionally());
        assertThat(pool.inUse()).isZero();
    }
}
