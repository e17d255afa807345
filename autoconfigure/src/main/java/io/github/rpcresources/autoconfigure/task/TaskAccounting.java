package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.compat.DeclaredMembers;
import io.github.rpcresources.autoconfigure.compat.TaskExecutorFields;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.WorkContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Has {@code applicationTaskExecutor} carry the submitter's {@link WorkContext} over, where the app's code cannot tell. Any other executor is left
 * as it is, and advice says so. It comes first, so that other post-processors meet the executor as it will stay.
 */
final class TaskAccounting implements BeanPostProcessor, PriorityOrdered {
    private static final Log log = LogFactory.getLog(TaskAccountingAutoConfiguration.class);
    private static final String EXECUTOR = TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME;

    private final ObjectProvider<WiredResources> resources;

    TaskAccounting(ObjectProvider<WiredResources> resources) {
        this.resources = resources;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (name.equals(EXECUTOR) && !(bean instanceof TaskGroup)) {
            Spi spi = Spi.of(resources.getObject().get());
            spi.advice().add(Topic.RUNNING, TaskExecutorFields.PROBE);
            TaskExecutorFields fields = TaskExecutorFields.PROBE.found();
            try {
                if (fields != null) {
                    addAccounting(bean, fields, spi);
                }
            } catch (RuntimeException e) {
                log.warn("Work on " + EXECUTOR + " will not be charged to calls", e);
                adviseOfUnbilled(spi, "this version of Spring is not as expected");
            }
        }
        return bean;
    }

    private static void addAccounting(Object executor, TaskExecutorFields fields, Spi spi) {
        if (executor instanceof ThreadPoolTaskExecutor pool && runsTasksAs(ThreadPoolTaskExecutor.class, pool)) {
            BilledPoolMaker.replacePoolOf(pool, fields, spi.calls());
        } else if (!(executor instanceof SimpleAsyncTaskExecutor threadPerTask)
                || !runsTasksAs(SimpleAsyncTaskExecutor.class, threadPerTask)) {
            adviseOfUnbilled(spi, "it is a " + executor.getClass().getName() + ", which runs tasks in its own way");
        } else if (threadPerTask.getThreadFactory() == null || isTheJdks(threadPerTask.getThreadFactory())) {
            decorate(threadPerTask, fields, spi.calls());
        } else {
            adviseOfUnbilled(spi, "it has a thread factory of its own, which is given each task");
        }
    }

    /** A subclass may add to how tasks are submitted, since that comes before they are billed. */
    private static boolean runsTasksAs(Class<?> springs, Object executor) {
        for (Class<?> type = executor.getClass(); type != springs; type = type.getSuperclass()) {
            if (DeclaredMembers.overridingMethodNames(type).anyMatch(name -> !name.matches("execute|submit.*"))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isTheJdks(ThreadFactory factory) {
        return factory.getClass().getClassLoader() == null;
    }

    /**
     * Spring's executors take one decorator and have no getter for it. A decorator bean of ours would switch off the app's
     * on Boot 3, and a customizer would replace any that the app set by other means. So this reads the field.
     */
    private static void decorate(SimpleAsyncTaskExecutor executor, TaskExecutorFields fields, Calls calls) {
        TaskDecorator own = fields.decoratorOf(executor);
        executor.setTaskDecorator(task -> {
            Runnable decorated = own == null ? task : own.decorate(task);
            WorkContext workContext = calls.currentContext();
            return workContext == null ? decorated : workContext.forTask().wrap(decorated);
        });
    }

    private static void adviseOfUnbilled(Spi spi, String reason) {
        var advice = new Advice(
                EXECUTOR,
                "Work on " + EXECUTOR + " is not charged to the calls that submit it: " + reason + ".",
                "To charge it to them, wrap each task with resources.cpu().propagate(task), as a TaskDecorator can.",
                Map.of());
        spi.advice().add(Topic.RUNNING, facts -> List.of(advice));
    }
}
