package io.github.rpcresources.autoconfigure;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Finds Spring's executors that still have work after their lifecycle phase. With {@code await-termination} they skip
 * that phase, and wait for their tasks only as they are destroyed.
 */
final class BusyExecutors {
    private BusyExecutors() {}

    /** Returns their bean names. It makes no bean. */
    static List<String> in(SingletonBeanRegistry beans, Environment environment) {
        boolean awaited = awaitsTermination(environment, "execution") || awaitsTermination(environment, "scheduling");
        return Arrays.stream(beans.getSingletonNames())
                .filter(name -> isBusy(beans.getSingleton(name), awaited))
                .toList();
    }

    private static boolean awaitsTermination(Environment environment, String kind) {
        return Binder.get(environment)
                .bind("spring.task." + kind + ".shutdown.await-termination", Boolean.class)
                .orElse(false);
    }

    private static boolean isBusy(@Nullable Object bean, boolean awaited) {
        if (bean instanceof ThreadPoolTaskExecutor pool) {
            return pool.getActiveCount() + pool.getQueueSize() > 0;
        }
        if (bean instanceof ThreadPoolTaskScheduler scheduler) {
            return scheduler.getActiveCount() > 0;
        }
        // The executor for virtual threads does not tell whether it has tasks.
        return awaited && bean instanceof SimpleAsyncTaskExecutor;
    }
}
