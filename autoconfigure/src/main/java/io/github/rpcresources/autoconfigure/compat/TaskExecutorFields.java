package io.github.rpcresources.autoconfigure.compat;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.spi.Probe;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ReflectionUtils;

/** Reads and copies the fields of Spring's task executors that have no getter. */
public final class TaskExecutorFields {
    public static final Probe<TaskExecutorFields> PROBE = Probe.of(
            "Spring",
            "Work on applicationTaskExecutor will not be charged to the calls that submit it",
            TaskExecutorFields::new);

    private final Field simpleDecorator = open(SimpleAsyncTaskExecutor.class.getDeclaredField("taskDecorator"));
    private final Field poolDecorator = open(ThreadPoolTaskExecutor.class.getDeclaredField("taskDecorator"));
    private final Field undecorated = open(ThreadPoolTaskExecutor.class.getDeclaredField("decoratedTaskMap"));
    private final List<Field> poolState = new ArrayList<>();

    private TaskExecutorFields() throws NoSuchFieldException {
        ReflectionUtils.doWithFields(
                ThreadPoolTaskExecutor.class,
                field -> poolState.add(open(field)),
                ReflectionUtils.COPYABLE_FIELDS.and(field -> !field.equals(poolDecorator)));
    }

    private static Field open(Field field) {
        field.setAccessible(true);
        return field;
    }

    public @Nullable TaskDecorator decoratorOf(SimpleAsyncTaskExecutor executor) {
        return (TaskDecorator) ReflectionUtils.getField(simpleDecorator, executor);
    }

    public @Nullable TaskDecorator decoratorOf(ThreadPoolTaskExecutor executor) {
        return (TaskDecorator) ReflectionUtils.getField(poolDecorator, executor);
    }

    /** Returns the live map from each decorated task to the app's own, where the executor finds futures to cancel at shutdown. */
    @SuppressWarnings("unchecked") // As Spring declares it.
    public Map<Runnable, Object> undecoratedTasksOf(ThreadPoolTaskExecutor executor) {
        return (Map<Runnable, Object>) requireNonNull(ReflectionUtils.getField(undecorated, executor));
    }

    /** Copies all that can change, the pool included, but for the decorator. */
    public void copy(ThreadPoolTaskExecutor from, ThreadPoolTaskExecutor to) {
        poolState.forEach(field -> ReflectionUtils.setField(field, to, ReflectionUtils.getField(field, from)));
    }
}
