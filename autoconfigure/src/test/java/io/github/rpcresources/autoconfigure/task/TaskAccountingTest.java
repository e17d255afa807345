package io.github.rpcresources.autoconfigure.task;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.internal.Engine;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** The app meets its own tasks wherever its executor shows them, though they were submitted on a bill. */
@SuppressWarnings("serial")
class TaskAccountingTest {
    private final Semaphore gate = new Semaphore(0);
    private final List<Object> seen = new CopyOnWriteArrayList<>();
    private final ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
    private RpcResources resources;

    private record Ranked(int rank, List<Object> order) implements Runnable, Comparable<Ranked> {
        @Override
        public void run() {
            order.add(rank);
        }

        @Override
        public int compareTo(Ranked other) {
            return Integer.compare(rank, other.rank);
        }
    }

    private void onABill(Executor executor, Executable test) {
        Apps.with(TaskAccountingAutoConfiguration.class)
                .withBean("applicationTaskExecutor", Executor.class, () -> executor)
                .run(context -> {
                    resources = context.getBean(RpcResources.class);
                    try (CpuScope scope = resources.cpu().open("caller")) {
                        test.execute();
                    } finally {
                        gate.release();
                    }
                });
    }

    /** Takes up the pool's one thread until the gate opens. */
    private void occupy(Executor executor) {
        executor.execute(gate::acquireUninterruptibly);
    }

    private String payer() {
        Account account = Engine.of(resources).ledger().followed();
        return account == null ? "nobody" : account.owner();
    }

    private List<String> advice() {
        return resources.snapshot().advice().stream()
                .filter(advice -> advice.subject().equals("applicationTaskExecutor"))
                .map(Advice::finding)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRejectionHandlerCancelsTheFutureThatItDrops(boolean setAtStartup) {
        RejectedExecutionHandler cancel = (task, executor) -> ((FutureTask<?>) task).cancel(false);
        pool.setMaxPoolSize(1);
        pool.setQueueCapacity(1);
        pool.setRejectedExecutionHandler(setAtStartup ? cancel : null);

        onABill(pool, () -> {
            if (!setAtStartup) {
                pool.getThreadPoolExecutor().setRejectedExecutionHandler(cancel);
            }
            occupy(pool);
            Future<String> accepted = pool.submit(this::payer);

            assertThat(pool.submit(this::payer)).isCancelled();
            gate.release();
            assertThat(accepted.get(30, SECONDS)).isEqualTo("caller");
            assertThat(advice()).isEmpty();
        });
    }

    @Test
    void queuedTasksCanBeRemovedPurgedAndTakenBack() {
        onABill(pool, () -> {
            occupy(pool);
            Runnable removed = new Ranked(1, seen);
            Runnable left = new Ranked(2, seen);
            pool.execute(removed);
            pool.execute(left);
            pool.submit(this::payer).cancel(false);

            assertThat(pool.getThreadPoolExecutor().remove(removed)).isTrue();
            pool.getThreadPoolExecutor().purge();
            assertThat(pool.getThreadPoolExecutor().shutdownNow()).containsExactly(left);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void shutdownCancelsWhatIsQueued(boolean decorated) {
        TaskDecorator hiding = task -> () -> task.run();
        pool.setTaskDecorator(decorated ? hiding : null);

        onABill(pool, () -> {
            occupy(pool);
            Future<String> queued = pool.submit(this::payer);

            pool.shutdown();

            assertThat(queued).isCancelled();
        });
    }

    @Test
    void stoppingWaitsForTheRunningTask() {
        onABill(pool, () -> {
            occupy(pool);
            await().until(gate::hasQueuedThreads);
            var stopped = new CompletableFuture<Boolean>();

            pool.stop(() -> stopped.complete(true));

            assertThat(stopped).isNotDone();
            gate.release();
            assertThat(stopped.get(30, SECONDS)).isTrue();
        });
    }

    @Test
    void settingsChangedAfterStartupApplyAndTasksStayBilled() {
        onABill(pool, () -> {
            pool.setCorePoolSize(2);
            pool.setTaskDecorator(task -> () -> {
                seen.add(Thread.currentThread().getName());
                task.run();
            });
            occupy(pool);

            assertThat(pool.submit(this::payer).get(30, SECONDS)).isEqualTo("caller");
            assertThat(seen).contains("applicationTaskExecutor-2");
        });
    }

    @Test
    void aWorkerLeavesTheBillWhenItsTaskEnds() {
        onABill(pool, () -> {
            Runnable shared = () -> seen.add(payer());
            occupy(pool);
            pool.execute(shared);
            try (CpuScope scope = resources.cpu().open("another")) {
                pool.execute(shared);
            }
            CompletableFuture.runAsync(() -> pool.execute(() -> seen.add(payer())))
                    .join();
            gate.release();

            await().untilAsserted(() -> assertThat(seen).containsExactlyInAnyOrder("caller", "another", "nobody"));
        });
    }

    @Test
    void aPriorityQueueOrdersTheAppsTasksAndAdviceSaysTheyAreUnbilled() {
        var ranking = new ThreadPoolTaskExecutor() {
            @Override
            protected BlockingQueue<Runnable> createQueue(int capacity) {
                return new PriorityBlockingQueue<>();
            }
        };

        onABill(ranking, () -> {
            occupy(ranking);
            List.of(3, 1, 2).forEach(rank -> ranking.execute(new Ranked(rank, seen)));
            gate.release();

            await().untilAsserted(() -> assertThat(seen).containsExactly(1, 2, 3));
            assertThat(advice())
                    .singleElement()
                    .asString()
                    .contains("is not billed", ranking.getClass().getName());
        });
    }

    @Test
    void aSubclassIsToldOfTheAppsOwnTask() {
        var watching = new ThreadPoolTaskExecutor() {
            @Override
            protected void afterExecute(Runnable task, Throwable failure) {
                seen.add(task);
                super.afterExecute(task, failure);
            }
        };

        onABill(watching, () -> {
            Future<String> task = watching.submit(this::payer);

            await().untilAsserted(() -> assertThat(seen).containsExactly(task));
            assertThat(advice()).hasSize(1);
        });
    }

    @Test
    void aSubclassThatOnlyAddsToSubmittingStaysBilled() {
        var counting = new ThreadPoolTaskExecutor() {
            @Override
            public void execute(Runnable task) {
                seen.add(task);
                super.execute(task);
            }
        };

        onABill(counting, () -> {
            assertThat(CompletableFuture.supplyAsync(this::payer, counting).get(30, SECONDS))
                    .isEqualTo("caller");
            assertThat(seen).hasSize(1);
        });
    }

    @Test
    void aThreadFactoryIsGivenTheAppsOwnTask() {
        var threadPerTask = new SimpleAsyncTaskExecutor(task -> {
            seen.add(task);
            return new Thread(task);
        });

        onABill(threadPerTask, () -> {
            Future<String> task = threadPerTask.submit(this::payer);

            assertThat(seen).containsExactly(task);
            assertThat(advice()).singleElement().asString().contains("thread factory");
        });
    }

    @Test
    void aThreadOfItsOwnWorksForTheCallWithoutBeingStoppedWithIt() {
        assertOutlivesItsCall(new SimpleAsyncTaskExecutor());
    }

    @Test
    void aPooledThreadWorksForTheCallWithoutBeingStoppedWithIt() {
        assertOutlivesItsCall(pool);
    }

    private void assertOutlivesItsCall(AsyncTaskExecutor executor) {
        onABill(executor, () -> {
            Engine engine = Engine.of(resources);
            var call = engine.calls().begin(engine.routes().unmatched(), null);
            Future<Origin> task;
            try (CpuScope scope = call.workContext().open()) {
                task = executor.submit(() -> engine.ledger().accountStack().origin());
            }

            assertThat(task.get(30, SECONDS).call()).isSameAs(call);
            assertThat(task.get().isPartOfCall()).isFalse();
            assertThat(executor.submit(() -> engine.ledger().accountStack().origin())
                            .get(30, SECONDS))
                    .isNull();
        });
    }

    @Test
    void billsOfDroppedTasksDoNotPileUpOrPushOutThoseOfQueuedOnes() {
        onABill(pool, () -> {
            var bill = Engine.of(resources).ledger().currentContext();
            var waiting = new WaitingContexts();
            Runnable queued = new Ranked(0, seen);
            waiting.add(queued, bill, List.of());

            for (int rank = 0; rank < 10_000; rank++) {
                waiting.add(rank % 2 == 0 ? queued : new Ranked(rank, seen), bill, List.of(queued));
            }

            assertThat(waiting.size()).isLessThanOrEqualTo(WaitingContexts.SPARE + 2);
            assertThat(waiting.take(queued)).isSameAs(bill);
        });
    }
}
