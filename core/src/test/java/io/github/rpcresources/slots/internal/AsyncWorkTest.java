package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.NORMAL;
import static io.github.rpcresources.testing.Eventually.eventually;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.SlotRefusedException;
import io.github.rpcresources.testing.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class AsyncWorkTest {
    private final TestPool test =
            new TestPool(PoolSettings.builder().limit(1).queueCapacity(100_000).maxWait(Duration.ofHours(1)));
    private final DefaultSlotPool pool = test.pool;

    private static CompletionStage<String> quick() {
        return completedFuture("done");
    }

    private static void reject(Runnable task) {
        throw new RejectedExecutionException(task.toString());
    }

    @Test
    void theSlotIsHeldUntilTheStageEndsAndIsFreeForTheNextStage() {
        var query = new CompletableFuture<String>();
        CompletableFuture<String> result = pool.runAsync(NORMAL, () -> query);
        CompletableFuture<Integer> inUseAfterwards = result.thenApply(row -> pool.inUse());
        assertThat(pool.inUse()).isOne();

        query.complete("row");

        assertThat(result).isCompletedWithValue("row");
        assertThat(inUseAfterwards).isCompletedWithValue(0);
    }

    @Test
    void aRefusalFailsTheFutureWithTheReason() throws InterruptedException {
        try (Slot held = pool.acquire(NORMAL)) {
            CompletableFuture<String> queued = pool.runAsync(NORMAL, AsyncWorkTest::quick);

            test.pools.close();

            for (CompletableFuture<String> future : List.of(queued, pool.runAsync(NORMAL, AsyncWorkTest::quick))) {
                assertThatThrownBy(future::join)
                        .cause()
                        .isInstanceOf(SlotRefusedException.class)
                        .hasMessageContaining("shutdown");
            }
        }
    }

    @Test
    void endingTheFutureGivesUpAWaitButNotTheSlotOfWorkThatHasStarted() {
        var query = new CompletableFuture<String>();
        var starts = new AtomicInteger();
        CompletableFuture<String> started = pool.runAsync(NORMAL, () -> query);

        pool.runAsync(NORMAL, () -> completedFuture(starts.incrementAndGet())).cancel(false);
        started.completeExceptionally(new TimeoutException());

        assertThat(List.of(pool.inUse(), pool.waiting())).containsExactly(1, 0);
        query.complete("late");
        assertThat(pool.inUse()).isZero();
        assertThat(starts).hasValue(0);
    }

    @Test
    void aLongQueueOfQuickWorkDoesNotOverflowTheStack() throws InterruptedException {
        Slot held = pool.acquire(NORMAL);
        List<CompletableFuture<String>> queue = Stream.generate(() -> pool.runAsync(NORMAL, AsyncWorkTest::quick))
                .limit(50_000)
                .toList();

        held.close();

        assertThat(queue).allMatch(result -> "done".equals(result.getNow(null)));
        assertThat(pool.inUse()).isZero();
    }

    @Test
    void afterAWaitTheAppsCodeRunsNeitherOnTheTimerNorOnTheThreadThatFreedTheSlot() throws Exception {
        var blocked = new CountDownLatch(1);
        var release = new CountDownLatch(1);
        try (RpcResources resources = RpcResources.builder().build()) {
            SlotPool db =
                    resources.slots().pool("db", options -> options.limit(1).maxWait(Duration.ofMillis(300)));
            SlotPool other =
                    resources.slots().pool("other", options -> options.limit(1).maxWait(Duration.ofHours(1)));
            Slot held = db.acquire(NORMAL);
            var unused = db.runAsync(NORMAL, AsyncWorkTest::quick).whenComplete((row, refusal) -> {
                blocked.countDown();
                Work.waitFor(release);
            });
            Work.waitFor(blocked);
            assertThat(db.runAsync(NORMAL, AsyncWorkTest::quick))
                    .failsWithin(Duration.ofSeconds(20))
                    .withThrowableThat()
                    .withCauseInstanceOf(SlotRefusedException.class);
            held.close();

            Slot heldHere = other.acquire(NORMAL);
            var thread = other.runAsync(
                    NORMAL, () -> completedFuture(Thread.currentThread().getName()));
            heldHere.close();
            assertThat(thread.get()).startsWith("rpc-resources-pool");
        } finally {
            release.countDown();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void noUseOfTheWorkOrItsFutureLosesASlotOrPassesTheLimit(int seed) {
        Random random = new Random(seed);
        var running = new AtomicInteger();
        var most = new AtomicInteger();
        try (RpcResources resources = RpcResources.builder().build()) {
            var db = (DefaultSlotPool) resources.slots().pool("db", 3);
            List<CompletableFuture<String>> results = new ArrayList<>();
            for (int i = 0; i < 500; i++) {
                int kind = random.nextInt(6);
                CompletableFuture<String> result = db.runAsync(NORMAL, () -> switch (kind) {
                    case 0 -> throw new AssertionError("expected");
                    case 1 -> null;
                    case 2 -> CompletableFuture.supplyAsync(() -> "row", AsyncWorkTest::reject);
                    case 3 -> completedFuture("row").thenApplyAsync(row -> row, AsyncWorkTest::reject);
                    default -> {
                        most.accumulateAndGet(running.incrementAndGet(), Math::max);
                        yield new CompletableFuture<String>()
                                .completeOnTimeout("row", 200, TimeUnit.MICROSECONDS)
                                .whenComplete((row, failure) -> running.decrementAndGet());
                    }
                });
                results.add(result);
                use(result, random);
            }

            eventually(() -> results.stream().allMatch(CompletableFuture::isDone));
            eventually(() -> db.inUse() == 0 && db.waiting() == 0);
            assertThat(most.get()).isBetween(1, 3);
        }
    }

    private static void use(CompletableFuture<String> result, Random random) {
        Object unused = switch (random.nextInt(7)) {
            case 0 -> result.cancel(true);
            case 1 -> result.orTimeout(random.nextInt(20_000), TimeUnit.MICROSECONDS);
            case 2 -> result.thenApplyAsync(row -> row, AsyncWorkTest::reject);
            case 3 ->
                result.thenCombine(new CompletableFuture<String>(), String::concat)
                        .cancel(true);
            case 4 ->
                Mono.fromFuture(result)
                        .timeout(Duration.ofMillis(1))
                        .onErrorComplete()
                        .subscribe();
            case 5 ->
                Mono.zip(Mono.fromFuture(result), Mono.empty())
                        .onErrorComplete()
                        .subscribe();
            default -> result;
        };
    }
}
