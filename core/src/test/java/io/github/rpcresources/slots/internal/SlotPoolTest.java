package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.SlotRefusedException;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stageThatTimesOutAfterTheGrantStillClosesItsSlot(boolean queued) {
        List<Runnable> busyExecutor = new ArrayList<>();
        Slot held = queued ? pool.acquireAsync(NORMAL).join() : () -> {};
        CompletableFuture<Void> stage = pool.acquireAsync(NORMAL).thenAcceptAsync(Slot::close, busyExecutor::add);
        held.close();

        stage.completeExceptionally(new TimeoutException());
        busyExecutor.forEach(Runnable::run);

        assertThatThrownBy(stage::join).hasCauseInstanceOf(TimeoutException.class);
        assertThat(pool.inUse()).isZero();
    }

    @Test
    void laterStageThatTimesOutClosesItsSlotWhenTheWorkEnds() {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<Slot> slot = pool.acquireAsync(NORMAL);
        slot.thenCompose(held -> work)
                .whenComplete((result, failure) -> slot.join().close())
                .completeExceptionally(new TimeoutException());
        assertThat(pool.inUse()).isOne();

        work.complete("late");

        assertThat(pool.inUse()).isZero();
    }

    @Test
    void stageThatBlocksAfterItsWaitRanOutDelaysNoOtherWait() throws Exception {
        CountDownLatch blocked = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        try (RpcResources resources = RpcResources.builder().build()) {
            SlotPool db =
                    resources.slots().pool("db", options -> options.limit(1).maxWait(Duration.ofMillis(500)));
            Slot held = db.acquire(NORMAL);
            var unused = db.acquireAsync(NORMAL).whenComplete((slot, refusal) -> {
                blocked.countDown();
                Work.waitFor(release);
            });
            Work.waitFor(blocked);
            assertThat(Thread.getAllStackTraces().keySet())
                    .anyMatch(thread -> thread.getName().startsWith("rpc-resources-stage"));

            assertThat(db.acquireAsync(NORMAL))
                    .failsWithin(Duration.ofSeconds(20))
                    .withThrowableThat()
                    .withCauseInstanceOf(SlotRefusedException.class);
            held.close();
        } finally {
            release.countDown();
        }
    }

    @Test
    void cancellingAStageThatIsNotGivenTheSlotSkipsItsFunction() {

        var work = new CompletableFuture<Void>();
        var ran = new AtomicBoolean();
        var commit = pool.acquireAsync(NORMAL)
                .thenCompose(slot -> work.whenComplete((none, failure) -> slot.close()))
                .thenRun(() -> ran.set(true));
        var fallback = pool.acquireAsync(NORMAL).thenAccept(Slot::close).exceptionally(failure -> {
            ran.set(true);
            return null;
        });

        commit.cancel(false);
        fallback.cancel(false);
        work.complete(null);

        assertThat(ran).isFalse();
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
