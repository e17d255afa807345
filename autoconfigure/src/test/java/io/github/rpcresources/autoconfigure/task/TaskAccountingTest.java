package io.github.rpcresources.autoconfigure.task;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.WorkContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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

/** The app meets its own tasks wherever its executor shows them, though they were submitted on an account. It covers {@link BilledPoolMaker} and {@code DeclaredMembers} too. */
@SuppressWarnings("serial")
class TaskAccountingTest {
    private final Semaphore gate = new Semaphore(0);
    private final List<Object> seen = new CopyOnWriteArrayList<>();
    private final ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
    private final Map<WorkContext, String> scopeNames = new ConcurrentHashMap<>();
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

    private void onAnAccount(Executor executor, Executable test) {
        Apps.with(TaskAccountingAutoConfiguration.class)
                .withBean("applicationTaskExecutor", Executor.class, () -> executor)
                .run(context -> {
                    resources = context.getBean(RpcResources.class);
                    try (CpuScope scope = open("caller")) {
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
        WorkContext current = calls().currentContext();
        return current == null ? "nobody" : scopeNames.get(current);
    }

    private Calls calls() {
        return Spi.of(resources).calls();
    }

    private CpuScope open(String name) {
        CpuScope scope = resources.cpu().open(name);
        scopeNames.put(calls().currentContext(), name);
        return scope;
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

        onAnAccount(pool, () -> {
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
        onAnAccount(pool, () -> {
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

        onAnAccount(pool, () -> {
            occupy(pool);
            Future<String> queued = pool.submit(this::payer);

            pool.shutdown();

            assertThat(queued).isCancelled();
        });
    }

    @Test
    void stoppingWaitsForTheRunningTask() {
        onAnAccount(pool, () -> {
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
        onAnAccount(pool, () -> {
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
    void aWorkerLeavesTheAccountWhenItsTaskEnds() {
        onAnAccount(pool, () -> {
            Runnable shared = () -> seen.add(payer());
            occupy(pool);
            pool.execute(shared);
            try (CpuScope scope = open("another")) {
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

        onAnAccount(ranking, () -> {
            occupy(ranking);
            List.of(3, 1, 2).forEach(rank -> ranking.execute(new Ranked(rank, seen)));
            gate.release();

            await().untilAsserted(() -> assertThat(seen).containsExactly(1, 2, 3));
            assertThat(advice())
                    .singleElement()
                    .asString()
                    .contains("is not charged", ranking.getClass().getName());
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

        onAnAccount(watching, () -> {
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

        onAnAccount(counting, () -> {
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

        onAnAccount(threadPerTask, () -> {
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
        onAnAccount(executor, () -> {
            Call call = calls().begin(calls().method("test.Tasks/Submit", "unary"), null);
            Future<WorkContext> task;
            try (CpuScope scope = call.workContext().begin()) {
                task = executor.submit(calls()::currentContext);
            }

            assertThat(task.get(30, SECONDS))
                    .isEqualTo(call.workContext().forTask())
                    .isNotEqualTo(call.workContext());
            assertThat(executor.submit(this::payer).get(30, SECONDS)).isEqualTo("caller");
        });
    }
}
