package io.github.rpcresources.autoconfigure.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.executor.TaskGroup;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class TaskGroupsAutoConfigurationTest {
    private final ApplicationContextRunner app = Apps.with(
                    TaskGroupsAutoConfiguration.class,
                    TaskBillingAutoConfiguration.class,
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
                .withPropertyValues("rpc-resources.executor.groups.gate.priority=normal")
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

    record Reindexer(@Qualifier("slow") TaskGroup group) {}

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

        @Async
        CompletableFuture<String> threadName() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }
    }
}
