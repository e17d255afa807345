package io.github.rpcresources.autoconfigure.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.cpu.CpuScope;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;

class TaskAccountingAutoConfigurationTest {
    private static final long COST_NANOS = 20_000_000;

    private final ApplicationContextRunner app =
            Apps.with(TaskAccountingAutoConfiguration.class, TaskExecutionAutoConfiguration.class);
    private final AtomicInteger decorations = new AtomicInteger();
    private final TaskDecorator own = task -> {
        decorations.incrementAndGet();
        return task;
    };

    @Test
    void workStaysBilledWithNoDecorator() {
        app.run(TaskAccountingAutoConfigurationTest::assertBilled);
    }

    @Test
    void decoratorBeanIsKept() {
        app.withBean(TaskDecorator.class, () -> own).run(TaskAccountingAutoConfigurationTest::assertBilled);

        assertThat(decorations).hasValue(1);
    }

    @Test
    void decoratorSetByACustomizerIsKept() {
        app.withBean(ThreadPoolTaskExecutorCustomizer.class, () -> executor -> executor.setTaskDecorator(own))
                .run(TaskAccountingAutoConfigurationTest::assertBilled);

        assertThat(decorations).hasValue(1);
    }

    @Test
    void decoratorOfAThreadPerTaskExecutorIsKept() {
        var executor = new SimpleAsyncTaskExecutor();
        executor.setTaskDecorator(own);

        app.withBean("applicationTaskExecutor", SimpleAsyncTaskExecutor.class, () -> executor)
                .run(TaskAccountingAutoConfigurationTest::assertBilled);

        assertThat(decorations).hasValue(1);
    }

    @Test
    void executorIsLeftAloneWhileTheLedgerIsOff() {
        app.withPropertyValues("rpc-resources.cpu.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(TaskAccounting.class));
    }

    private static void assertBilled(ApplicationContext context) throws Exception {
        RpcResources resources = context.getBean(RpcResources.class);
        Future<?> work;
        try (CpuScope scope = resources.cpu().open("caller")) {
            work = context.getBean("applicationTaskExecutor", AsyncTaskExecutor.class)
                    .submit(TaskAccountingAutoConfigurationTest::spin);
        }
        work.get();

        await().untilAsserted(() ->
                assertThat(resources.snapshot().cpu().scopeSeconds()).isGreaterThan(0.95 * COST_NANOS / 1e9));
    }

    private static void spin() {
        var threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + COST_NANOS;
        while (threads.getCurrentThreadCpuTime() < end) {
            Thread.onSpinWait();
        }
    }
}
