package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.spi.WorkContext;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ReflectionUtils;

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
    private final Ledger ledger;
    private final WaitingContexts waiting = new WaitingContexts();
    private final Field decorator = field("taskDecorator");

    /** Where the executor looks for the futures to cancel at shutdown. */
    private final Map<Runnable, Object> undecorated;

    @SuppressWarnings("unchecked") // As Spring declares it.
    private BilledPoolMaker(ThreadPoolTaskExecutor executor, Ledger ledger) {
        this.executor = executor;
        this.ledger = ledger;
        this.undecorated = (Map<Runnable, Object>)
                Objects.requireNonNull(ReflectionUtils.getField(field("decoratedTaskMap"), executor));
    }

    /** Replaces the pool of an executor that has only just been initialized. */
    static void replacePoolOf(ThreadPoolTaskExecutor executor, Ledger ledger) {
        ThreadPoolExecutor unused = executor.getThreadPoolExecutor();
        var maker = new BilledPoolMaker(executor, ledger);
        maker.copy(executor, maker);
        maker.setTaskDecorator(maker::noteSubmitted);
        maker.initialize();
        maker.copy(maker, executor);
        unused.shutdown();
    }

    private static Field field(String name) {
        Field field = Objects.requireNonNull(ReflectionUtils.findField(ThreadPoolTaskExecutor.class, name), name);
        ReflectionUtils.makeAccessible(field);
        return field;
    }

    private void copy(ThreadPoolTaskExecutor from, ThreadPoolTaskExecutor to) {
        ReflectionUtils.doWithFields(
                ThreadPoolTaskExecutor.class,
                field -> {
                    ReflectionUtils.makeAccessible(field);
                    field.set(to, field.get(from));
                },
                ReflectionUtils.COPYABLE_FIELDS.and(field -> !field.equals(decorator)));
    }

    /** The app's decorator is read each time, as Spring does, since it may be set at any time. */
    private Runnable noteSubmitted(Runnable task) {
        Runnable queued =
                ReflectionUtils.getField(decorator, executor) instanceof TaskDecorator own ? own.decorate(task) : task;
        if (queued != task) {
            undecorated.put(queued, task);
        }
        WorkContext workContext = ledger.currentContext();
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
