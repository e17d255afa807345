package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.executor.internal.Group;
import io.github.rpcresources.executor.internal.HoldReason;
import io.github.rpcresources.executor.internal.Scheduler;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;

/** The meters of each task group. */
final class ExecutorMeters {
    private static final String TASKS = "Tasks, by what became of them";

    private ExecutorMeters() {}

    static void bind(Scheduler scheduler, Meters meters) {
        scheduler.groups().forEach(group -> bind(group, meters.of(group, Tags.of("group", group.name()))));
    }

    private static void bind(Group group, Meters.Source<Group> meters) {
        meters.gauge("executor.queued", "Tasks that have not started", Group::queued);
        meters.gauge("executor.running", "Tasks that have started and not ended", Group::running);
        meters.gauge("executor.paused", "Running tasks that are throttled or preempted", Group::paused);
        meters.tagged("outcome", "completed").count("executor.tasks", TASKS, Group::completed);
        meters.tagged("outcome", "failed").count("executor.tasks", TASKS, Group::failed);
        meters.tagged("outcome", "cancelled").count("executor.tasks", TASKS, Group::cancelled);
        meters.tagged("outcome", "rejected").count("executor.tasks", TASKS, Group::rejected);
        meters.count("executor.overruns", "Tasks that ran far past a limit for want of a checkpoint", Group::overruns);
        meters.count("executor.unmeasured", "Tasks whose CPU could not be read", Group::unmeasuredTasks);
        meters.seconds("executor.cpu", "CPU time of the group's tasks, work for RPCs included", Group::cpuNanos);
        Double cpuLimit = group.cpuLimit();
        if (cpuLimit != null) {
            meters.gauge("executor.cpu.limit", "cores", "CPU that the group may use", from -> cpuLimit);
        }
        for (HoldReason reason : HoldReason.values()) {
            meters.tagged("reason", reason.label())
                    .seconds(
                            "executor.throttled",
                            "Time for which a limit kept some task from running",
                            from -> from.heldNanos(reason));
        }
        meters.gauge("executor.reserved", BaseUnits.BYTES, "Memory reserved by running tasks", Group::reservedBytes);
        meters.bytes("executor.allocated", "Heap allocated by the group's tasks", Group::allocatedBytes);
        meters.histogram(
                "executor.depth",
                "Queued and running tasks, as each submission found them",
                Scale.DEPTH,
                group.depth());
        meters.histogram(
                "executor.wait", "Time from a task's submission to its start", Scale.TASK_WAIT, group.waitNanos());
    }
}
