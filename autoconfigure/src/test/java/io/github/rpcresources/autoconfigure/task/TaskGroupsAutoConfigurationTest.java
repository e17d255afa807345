package io.github.rpcresources.autoconfigure.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.executor.TaskGroup;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Covers {@code TaskGroupRegistrar} and {@code TaskGroupBean}. */
class TaskGroupsAutoConfigurationTest {
    private final ApplicationContextRunner app = Apps.with(
                    TaskGroupsAutoConfiguration.class,
                    TaskAccountingAutoConfiguration.class,
                    TaskExecutionAutoConfiguration.class)
            .withUserConfiguration(Jobs.class)
            .withPropertyValues(
                    "rpc-resources.executor.threads=1",
                    "rpc-resources.executor.groups.slow.priority=low",
                    "rpc-resources.executor.groups.fast.priority=high");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void asyncWorkRunsByPriorityWithOrWithoutADecorator(boolean decorated) {
        var decorations = new AtomicInteger();
        TaskDecorator counting = task -> () -> {
            decorations.incrementAndGet();
            task.run();
        };
        (decorated ? app.withBean(TaskDecorator.class, () -> counting) : app)
                .withPropertyValues(
                        "rpc-resources.executor.groups.gate.priority=normal", "rpc-resources.executor.spare-threads=0")
                .run(context -> {
                    Jobs jobs = context.getBean(Jobs.class);
                    Queue<String> order = new ConcurrentLinkedQueue<>();
                    var started = new CountDownLatch(1);
                    var release = new CompletableFuture<Void>();
                    context.getBean("gate", TaskGroup.class).execute(() -> {
                        started.countDown();
                        release.join();
                    });
                    started.await();

                    var both = CompletableFuture.allOf(jobs.slow(order), jobs.fast(order));
                    release.complete(null);
                    both.join();

                    assertThat(order).containsExactly("fast", "slow");
                    assertThat(decorations).hasValue(decorated ? 3 : 0);
                });
    }

    @Test
    void plainAsyncAndPlainInjectionStillGetBootsExecutor() {
        app.withPropertyValues("spring.task.execution.thread-name-prefix=own-").run(context -> {
            assertThat(context.getBean(Jobs.class).threadName().join()).startsWith("own-");
            assertThat(context.getBean(Executor.class)).isSameAs(context.getBean("applicationTaskExecutor"));
        });
    }

    @Test
    void asyncMethodsThatWaitOnEachOtherFinishUnderAnyLimit() {
        app.withBean(Reports.class)
                .withPropertyValues(
                        "rpc-resources.executor.spare-threads=0",
                        "rpc-resources.executor.groups.fast.max-concurrency=1")
                .run(context -> {
                    Reports reports = context.getBean(Reports.class);

                    assertThat(List.of(
                                    reports.viaCompletableFuture(),
                                    reports.viaFuture(),
                                    reports.viaCompletableFuture()))
                            .allSatisfy(report -> assertThat(report)
                                    .succeedsWithin(Duration.ofSeconds(30))
                                    .isEqualTo(true));
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void asyncTaskThatIsAwaitedAtShutdownCanStillSubmitToAGroup(boolean threadPerTask) {
        var threadPerTaskApp = app.withBean("taskExecutor", SimpleAsyncTaskExecutor.class, () -> {
            var executor = new SimpleAsyncTaskExecutor();
            executor.setTaskTerminationTimeout(30_000);
            return executor;
        });
        (threadPerTask ? threadPerTaskApp : app)
                .withBean(Store.class)
                .withPropertyValues(
                        "spring.task.execution.shutdown.await-termination=true",
                        "spring.task.execution.shutdown.await-termination-period=30s")
                .run(context -> {
                    Store store = context.getBean(Store.class);
                    TaskGroup group = context.getBean("fast", TaskGroup.class);
                    var started = new CountDownLatch(1);
                    var submitted = context.getBean(Jobs.class).plain(() -> {
                        started.countDown();
                        store.stopped.join();
                        return List.of(group.submit(() -> store.destroyed ? "too late" : "saved"));
                    });
                    started.await();

                    context.close();

                    assertThat(submitted.get().get(0).get()).isEqualTo("saved");
                    assertThat(group.isTerminated()).isTrue();
                });
    }

    @Test
    void theFutureOfAnAsyncMethodThatIsDroppedAtShutdownFailsAndLaterOnesAreRefused() {
        app.withPropertyValues(
                        "rpc-resources.executor.shutdown-grace-period=0",
                        "rpc-resources.executor.groups.fast.max-concurrency=1")
                .run(context -> {
                    Jobs jobs = context.getBean(Jobs.class);
                    var unused = context.getBean("fast", AsyncTaskExecutor.class)
                            .submit(() -> new CountDownLatch(1).await(1, TimeUnit.MINUTES));
                    CompletableFuture<Boolean> dropped = jobs.fast(new ConcurrentLinkedQueue<>());

                    context.close();

                    assertThat(dropped).isCompletedExceptionally();
                    assertThatThrownBy(() -> jobs.fast(new ConcurrentLinkedQueue<>()))
                            .isInstanceOf(TaskRejectedException.class)
                            .hasMessageContainingAll("fast", "shut down");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"taskExecutor", "other"})
    void theOnlyGroupNeverTakesPlainAsyncFromAnAppWithNoTaskExecutor(String ownExecutor) {
        Executor own = task -> new Thread(task, "own").start();
        Apps.with(TaskGroupsAutoConfiguration.class)
                .withUserConfiguration(Jobs.class)
                .withBean(ownExecutor, Executor.class, () -> own)
                .withPropertyValues("rpc-resources.executor.groups.slow.priority=low")
                .run(context -> assertThat(
                                context.getBean(Jobs.class).threadName().join())
                        .startsWith(ownExecutor.equals("other") ? "SimpleAsyncTaskExecutor" : "own"));
    }

    @Test
    void groupIsInjectedByItsQualifier() {
        app.withBean(Reindexer.class)
                .run(context -> assertThat(
                                context.getBean(Reindexer.class).group().name())
                        .isEqualTo("slow"));
    }

    @Test
    void decoratorMayDependOnTheResources() {
        app.withBean(Scoped.class).run(context -> {
            context.getBean("fast", TaskGroup.class).submit(() -> {}).get();

            assertThat(context.getBean(RpcResources.class).snapshot().cpu().scopes())
                    .extracting("name")
                    .containsExactly("decorated");
        });
    }

    @Test
    void clashWithAnotherBeanStopsStartup() {
        app.withAllowBeanDefinitionOverriding(true)
                .withBean("fast", String.class, () -> "mine")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "rpc-resources.executor.groups.fast", "already has a bean called 'fast'"));
    }

    record Reindexer(
            @Qualifier("slow") TaskGroup group,
            @Qualifier("fast") AsyncTaskExecutor executor) {}

    /** Stops after every other bean. */
    static class Store implements SmartLifecycle, DisposableBean {
        final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        volatile boolean destroyed;

        @Override
        public void start() {}

        @Override
        public void stop() {
            stopped.complete(true);
        }

        @Override
        public boolean isRunning() {
            return !stopped.isDone();
        }

        @Override
        public int getPhase() {
            return Integer.MIN_VALUE;
        }

        @Override
        public void destroy() {
            destroyed = true;
        }
    }

    static class Reports {
        private final Jobs jobs;

        Reports(Jobs jobs) {
            this.jobs = jobs;
        }

        @Async("fast")
        CompletableFuture<Boolean> viaCompletableFuture() {
            return CompletableFuture.completedFuture(
                    jobs.slow(new ConcurrentLinkedQueue<>()).join()
                            && jobs.fast(new ConcurrentLinkedQueue<>()).join());
        }

        @Async("fast")
        Future<Boolean> viaFuture() throws Exception {
            return CompletableFuture.completedFuture(jobs.part().get());
        }
    }

    record Scoped(RpcResources resources) implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            return () -> {
                try (CpuScope scope = resources.cpu().open("decorated")) {
                    task.run();
                }
            };
        }
    }

    @EnableAsync
    static class Jobs {
        @Async("slow")
        CompletableFuture<Boolean> slow(Queue<String> order) {
            return CompletableFuture.completedFuture(order.add("slow"));
        }

        @Async("fast")
        CompletableFuture<Boolean> fast(Queue<String> order) {
            return CompletableFuture.completedFuture(order.add("fast"));
        }

        @Async("fast")
        Future<Boolean> part() {
            return CompletableFuture.completedFuture(true);
        }

        @Async
        <T> CompletableFuture<T> plain(Supplier<T> work) {
            return CompletableFuture.completedFuture(work.get());
        }

        @Async
        CompletableFuture<String> threadName() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }
    }
}
