package io.github.rpcresources.autoconfigure.grpc;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.CustomizableThreadCreator;

/** Knows the sizes of the executors and schedulers that are beans, by the prefix of their threads' names. It makes no bean. */
final class SpringThreadPools implements ToIntFunction<String> {
    private final SingletonBeanRegistry beans;
    private final Map<String, CustomizableThreadCreator> byPrefix = new ConcurrentHashMap<>();

    SpringThreadPools(SingletonBeanRegistry beans) {
        this.beans = beans;
    }

    @Override
    public int applyAsInt(String prefix) {
        if (!byPrefix.containsKey(prefix)) { // Boot's own executor is made on its first use.
            for (String name : beans.getSingletonNames()) {
                if (beans.getSingleton(name) instanceof CustomizableThreadCreator pool) {
                    byPrefix.put(pool.getThreadNamePrefix(), pool);
                }
            }
        }
        return threadsOf(byPrefix.get(prefix));
    }

    private static int threadsOf(@Nullable CustomizableThreadCreator pool) {
        if (pool instanceof ThreadPoolTaskExecutor executor) {
            return executor.getQueueCapacity() > 0 ? executor.getCorePoolSize() : executor.getMaxPoolSize();
        }
        if (pool instanceof ThreadPoolTaskScheduler scheduler) {
            return scheduler.getScheduledThreadPoolExecutor().getCorePoolSize();
        }
        if (pool instanceof SimpleAsyncTaskExecutor perTask) {
            return perTask.isThrottleActive() ? perTask.getConcurrencyLimit() : Integer.MAX_VALUE;
        }
        return 0;
    }
}
