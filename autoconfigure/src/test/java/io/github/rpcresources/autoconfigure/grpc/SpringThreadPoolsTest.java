package io.github.rpcresources.autoconfigure.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class SpringThreadPoolsTest {
    private final DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
    private final SpringThreadPools pools = new SpringThreadPools(beans);

    @Test
    void aPoolThatQueuesHasItsCoreThreadsAndOneThatDoesNotHasAll() {
        assertThat(pools.applyAsInt("task-")).isZero();
        var pool = new ThreadPoolTaskExecutor();
        pool.setThreadNamePrefix("task-");
        pool.setCorePoolSize(8);
        pool.setMaxPoolSize(20);
        beans.registerSingleton("madeLate", pool);

        assertThat(pools.applyAsInt("task-")).isEqualTo(8);
        pool.setQueueCapacity(0);
        assertThat(pools.applyAsInt("task-")).isEqualTo(20);
    }

    @Test
    void aThreadForEachTaskIsUnboundedUnlessItIsThrottled() {
        var perTask = new SimpleAsyncTaskExecutor("async-");
        beans.registerSingleton("perTask", perTask);

        assertThat(pools.applyAsInt("async-")).isEqualTo(Integer.MAX_VALUE);
        perTask.setConcurrencyLimit(6);
        assertThat(pools.applyAsInt("async-")).isEqualTo(6);
    }

    @Test
    void aSchedulerHasItsPoolSize() {
        var scheduler = new ThreadPoolTaskScheduler();
        scheduler.setThreadNamePrefix("scheduling-");
        scheduler.initialize();
        beans.registerSingleton("scheduler", scheduler);

        assertThat(pools.applyAsInt("scheduling-")).isOne();
        scheduler.shutdown();
    }
}
