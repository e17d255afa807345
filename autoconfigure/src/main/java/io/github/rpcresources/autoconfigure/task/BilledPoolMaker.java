package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.autoconfigure.compat.TaskExecutorFields;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.WorkContext;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Gives the app's executor a pool that bills its tasks without wrapping them. A wrapper would be what the app meets in a
 * rejection handler, in the queue and from {@code shutdownNow}, and {@code remove} would not find its task.
 *
 * <p>Only a subclass is told when a worker starts a task. So this one copies the executor's settings, has Spring make the
 * pool from them, and hands that back. The app keeps its own bean, and never sees this one.
 */
@SuppressWarnings("serial") // Spring's class is serializable in name only.
final class BilledPoolMaker extends ThreadPoolTaskExecutor {
    private static final ThreadLocal<CpuScope> RUNNING = new ThreadLocal<>();

    private final ThreadPoolTaskExecutor executor;
    private final TaskExecutorFields fields;
    private final Calls calls;
    private final WaitingContexts waiting = new WaitingContexts();

    private BilledPoolMaker(ThreadPoolTaskExecutor executor, TaskExecutorFields fields, Calls calls) {
        this.executor = executor;
        this.fields = fields;
        this.calls = calls;
    }

    /** Replaces the pool of an executor that has only just been initialized. */
    static void replacePoolOf(ThreadPoolTaskExecutor executor, TaskExecutorFields fields, Calls calls) {
        ThreadPoolExecutor unused = executor.getThreadPoolExecutor();
        var maker = new BilledPoolMaker(executor, fields, calls);
        fields.copy(executor, maker);
        maker.setTaskDecorator(maker::noteSubmitted);
        maker.initialize();
        fields.copy(maker, executor);
        unused.shutdown();
    }

    /** The app's decorator is read each time, as Spring does, since it may be set at any time. */
    private Runnable noteSubmitted(Runnable task) {
        TaskDecorator own = fields.decoratorOf(executor);
        Runnable queued = own == null ? task : own.decorate(task);
        if (queued != task) {
            fields.undecoratedTasksOf(executor).put(queued, task);
        }
        WorkContext workContext = calls.currentContext();
        waiting.add(
                queued,
                workContext == null ? null : workContext.forTask(),
                getThreadPoolExecutor().getQueue());
        return queued;
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {
        super.beforeExecute(thread, task);
        WorkContext workContext = waiting.take(task);
        if (workContext != null) {
            RUNNING.set(workContext.begin());
        }
    }

    @Override
    protected void afterExecute(Runnable task, @Nullable Throwable failure) {
        CpuScope running = RUNNING.get();
        if (running != null) {
            RUNNING.remove();
            running.close();
        }
        super.afterExecute(task, failure);
    }
}
