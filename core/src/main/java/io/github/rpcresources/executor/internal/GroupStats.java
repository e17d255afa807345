package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.BucketLayout;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.util.internal.Nanos;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts what happens in one group, and shows it. The counts are guarded by the executor's lock. */
final class GroupStats {
    long completed;
    long failed;
    long cancelled;
    long rejected;
    long overruns;
    long unmeasuredTasks;
    long cpuNanos;
    long allocatedBytes;

    private final Map<ThrottleReason, Long> throttledNanos = new EnumMap<>(ThrottleReason.class);
    private @Nullable ThrottleReason throttledBy;
    private long heldSinceNanos;

    private final GroupState group;

    GroupStats(GroupState group) {
        this.group = group;
    }

    void count(Task.Outcome outcome) {
        // A switch would load a class at first use, and one that meets a full heap as it initialises is lost for good.
        completed += outcome == Task.Outcome.COMPLETED ? 1 : 0;
        failed += outcome == Task.Outcome.FAILED ? 1 : 0;
        cancelled += outcome == Task.Outcome.CANCELLED ? 1 : 0;
    }

    /** Notes what holds the group back from now on. */
    void hold(@Nullable ThrottleReason reason, long now) {
        if (reason != throttledBy) {
            if (throttledBy != null) {
                throttledNanos.put(throttledBy, throttledNanos(throttledBy, now));
            }
            throttledBy = reason;
            heldSinceNanos = now;
        }
    }

    @Nullable
    ThrottleReason throttledBy() {
        return throttledBy;
    }

    long throttledNanos(ThrottleReason reason, long now) {
        return throttledNanos.getOrDefault(reason, 0L) + (reason == throttledBy ? now - heldSinceNanos : 0);
    }

    /** Reads everything under one hold of the lock. */
    GroupFigures figures(Dispatcher dispatcher) {
        return dispatcher.locked(() -> {
            long now = dispatcher.clocks.nanoTime();
            Map<ThrottleReason, Long> byReason = new EnumMap<>(ThrottleReason.class);
            for (ThrottleReason reason : ThrottleReason.values()) {
                byReason.put(reason, throttledNanos(reason, now));
            }
            return new GroupFigures(
                    rejected,
                    overruns,
                    Collections.unmodifiableMap(byReason),
                    throttledBy,
                    throttledBy == null ? 0 : now - heldSinceNanos,
                    dispatcher.watch.blockedNanos(group, dispatcher.workers.all()));
        });
    }

    /** Works out the percentiles before it takes the lock. */
    ExecutorSnapshot.Group snapshot(Dispatcher dispatcher, double cores, Map<String, Double> heldInLastMinute) {
        Distribution depth = group.depth.lastMinute();
        Distribution waitMicros = group.waitNanos.lastMinuteMicros();
        return dispatcher.locked(() -> {
            long now = dispatcher.clocks.nanoTime();
            Map<String, Double> heldSeconds = new LinkedHashMap<>();
            long allHeldNanos = 0;
            for (ThrottleReason reason : ThrottleReason.values()) {
                long nanos = throttledNanos(reason, now);
                allHeldNanos += nanos;
                if (nanos > 0) {
                    heldSeconds.put(reason.label(), Nanos.toSeconds(nanos));
                }
            }
            boolean cpuKnown = cpuNanos > 0 || unmeasuredTasks == 0;
            return new ExecutorSnapshot.Group(
                    group.name,
                    group.settings.priority(),
                    group.queued,
                    group.started,
                    group.paused,
                    completed,
                    failed,
                    cancelled,
                    rejected,
                    overruns,
                    unmeasuredTasks,
                    group.cpu.limit(),
                    cpuKnown ? Nanos.toSeconds(cpuNanos) : null,
                    cpuKnown ? cores : null,
                    Nanos.toSeconds(allHeldNanos),
                    heldSeconds,
                    throttledBy == null ? null : throttledBy.label(),
                    group.memoryLimit == Long.MAX_VALUE ? null : group.memoryLimit,
                    group.reservedBytes,
                    dispatcher.isAllocationMeasured() ? allocatedBytes : null,
                    depth,
                    waitMicros,
                    heldInLastMinute);
        });
    }

    void declareMeters(Dispatcher dispatcher, Meters all) {
        Meters meters = all.tagged("group", group.name);
        meters.gauge("executor.queued", "Tasks that have not started", () -> dispatcher.locked(() -> group.queued));
        meters.gauge(
                "executor.running",
                "Tasks that have started and not ended",
                () -> dispatcher.locked(() -> group.started));
        meters.gauge(
                "executor.paused",
                "Running tasks that are throttled or preempted",
                () -> dispatcher.locked(() -> group.paused));

        String tasks = "Tasks, by what became of them";
        meters.tagged("outcome", "completed").count("executor.tasks", tasks, () -> dispatcher.locked(() -> completed));
        meters.tagged("outcome", "failed").count("executor.tasks", tasks, () -> dispatcher.locked(() -> failed));
        meters.tagged("outcome", "cancelled").count("executor.tasks", tasks, () -> dispatcher.locked(() -> cancelled));
        meters.tagged("outcome", "rejected").count("executor.tasks", tasks, () -> dispatcher.locked(() -> rejected));
        meters.count(
                "executor.overruns",
                "Tasks that ran far past a limit for want of a checkpoint",
                () -> dispatcher.locked(() -> overruns));
        meters.count(
                "executor.unmeasured",
                "Tasks whose CPU could not be read",
                () -> dispatcher.locked(() -> unmeasuredTasks));

        meters.seconds(
                "executor.cpu",
                "CPU time of the group's tasks, work for RPCs included",
                () -> dispatcher.locked(() -> cpuNanos));
        meters.optionalGauge(
                "executor.cpu.limit",
                Meters.CORES,
                "CPU that the group may use",
                () -> dispatcher.<@Nullable Double>locked(group.cpu::limit));
        for (ThrottleReason reason : ThrottleReason.values()) {
            meters.tagged("reason", reason.label())
                    .seconds(
                            "executor.throttled",
                            "Time for which a limit kept some task from running",
                            () -> dispatcher.locked(() -> throttledNanos(reason, dispatcher.clocks.nanoTime())));
        }
        meters.gauge(
                "executor.reserved",
                Meters.BYTES,
                "Memory reserved by running tasks",
                () -> dispatcher.locked(() -> (double) group.reservedBytes));
        meters.bytes(
                "executor.allocated",
                "Heap allocated by the group's tasks",
                () -> dispatcher.locked(() -> allocatedBytes));

        meters.histogram(
                "executor.depth",
                "Queued and running tasks, as each submission found them",
                BucketLayout.DEPTH,
                group.depth);
        meters.histogram(
                "executor.wait", "Time from a task's submission to its start", BucketLayout.TASK_WAIT, group.waitNanos);
    }
}
