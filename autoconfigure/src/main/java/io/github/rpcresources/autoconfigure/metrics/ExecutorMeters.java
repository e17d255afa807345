package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.GroupHandle;
import io.github.rpcresources.executor.internal.ThrottleReason;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.Objects;

/** The meters of each task group. */
final class ExecutorMeters {
    private static final String TASKS = "Tasks, by what became of them";

    private ExecutorMeters() {}

    static void bind(DefaultPriorityExecutor scheduler, Meters meters) {
        scheduler.groups().forEach(group -> bind(group, meters.of(group, Tags.of("group", group.name()))));
    }

    private static void bind(GroupHandle group, Meters.Source<GroupHandle> meters) {
        meters.gauge(
                "executor.queued",
                "Tasks that have not started",
                from -> from.figures().queued());
        meters.gauge(
                "executor.running",
                "Tasks that have started and not ended",
                from -> from.figures().running());
        meters.gauge(
                "executor.paused",
                "Running tasks that are throttled or preempted",
                from -> from.snapshot().paused());
        meters.tagged("outcome", "completed")
                .count("executor.tasks", TASKS, from -> from.figures().completed());
        meters.tagged("outcome", "failed")
                .count("executor.tasks", TASKS, from -> from.figures().failed());
        meters.tagged("outcome", "cancelled")
                .count("executor.tasks", TASKS, from -> from.snapshot().cancelled());
        meters.tagged("outcome", "rejected")
                .count("executor.tasks", TASKS, from -> from.figures().rejected());
        meters.count(
                "executor.overruns",
                "Tasks that ran far past a limit for want of a checkpoint",
                from -> from.figures().overruns());
        meters.count(
                "executor.unmeasured",
                "Tasks whose CPU could not be read",
                from -> from.snapshot().unmeasuredTasks());
        meters.seconds(
                "executor.cpu",
                "CPU time of the group's tasks, work for RPCs included",
                from -> Math.round(
                        1e9 * Objects.requireNonNullElse(from.snapshot().cpuSeconds(), 0.0)));
        meters.optionalGauge(
                "executor.cpu.limit",
                "cores",
                "CPU that the group may use",
                from -> from.figures().cpuLimit());
        for (ThrottleReason reason : ThrottleReason.values()) {
            meters.tagged("reason", reason.label())
                    .seconds(
                            "executor.throttled",
                            "Time for which a limit kept some task from running",
                            from -> from.figures().throttledNanos(reason));
        }
        meters.gauge(
                "executor.reserved",
                BaseUnits.BYTES,
                "Memory reserved by running tasks",
                from -> from.snapshot().reservedBytes());
        meters.bytes(
                "executor.allocated",
                "Heap allocated by the group's tasks",
                from -> Objects.requireNonNullElse(from.snapshot().allocatedBytes(), 0L));
        meters.histogram(
                "executor.depth",
                "Queued and running tasks, as each submission found them",
                BucketLayout.DEPTH,
                group.depth());
        meters.histogram(
                "executor.wait",
                "Time from a task's submission to its start",
                BucketLayout.TASK_WAIT,
                group.waitNanos());
    }
}
