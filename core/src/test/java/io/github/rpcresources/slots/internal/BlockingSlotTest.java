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
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Also covers {@code SlotRefusedException}. */
class BlockingSlotTest {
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

            assertThat(pool.figures().rejected(RefusalReason.NO_FREE_SLOT)).isOne();
            assertThat(pool.figures().arrivals()).isEqualTo(2);
            assertThat(warnings.messages()).isEmpty();
        }
    }
}
