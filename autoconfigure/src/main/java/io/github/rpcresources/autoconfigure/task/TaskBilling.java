package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.cpu.CpuLedger;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Wraps the decorator of {@code applicationTaskExecutor} in one that carries the CPU bill over.
 *
 * <p>Spring's executors take one decorator and have no getter for it. A decorator bean of ours would switch off the
 * app's on Boot 3, and a customizer would replace any that the app set by other means. So this reads the field.
 */
final class TaskBilling implements BeanPostProcessor {
    private static final Log log = LogFactory.getLog(TaskBillingAutoConfiguration.class);

    private final ObjectProvider<WiredResources> resources;

    TaskBilling(ObjectProvider<WiredResources> resources) {
        this.resources = resources;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (name.equals(TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME)) {
            if (bean instanceof ThreadPoolTaskExecutor pool) {
                addBilling(pool, pool::setTaskDecorator);
            } else if (bean instanceof SimpleAsyncTaskExecutor threadPerTask) {
                addBilling(threadPerTask, threadPerTask::setTaskDecorator);
            }
        }
        return bean;
    }

    private void addBilling(Executor executor, Consumer<TaskDecorator> setter) {
        TaskDecorator own;
        try {
            own = (TaskDecorator) new DirectFieldAccessor(executor).getPropertyValue("taskDecorator");
        } catch (RuntimeException e) {
            log.warn("Work on applicationTaskExecutor will not be billed to RPCs: its decorator cannot be read", e);
            return;
        }
        CpuLedger cpu = resources.getObject().get().cpu();
        setter.accept(own == null ? cpu::propagate : task -> cpu.propagate(own.decorate(task)));
    }
}
