package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.metrics.Distribution;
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
                    group.cpu.limit(),
                    group.queued,
                    group.started,
                    completed,
                    failed,
                    rejected,
                    overruns,
                    Collections.unmodifiableMap(byReason),
                    throttledBy,
                    throttledBy == null ? 0 : now - heldSinceNanos,
                    dispatcher.watch.blockedNanos(group, dispatcher.workers.all()));
        });
    }

    /** Works out the percentiles before it takes the lock. */
    ExecutorSnapshot.Group snapshot(Dispatcher dispatcher, double cores) {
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
                    heldSeconds.put(reason.label(), Ledger.seconds(nanos));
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
                    cpuKnown ? Ledger.seconds(cpuNanos) : null,
                    cpuKnown ? cores : null,
                    Ledger.seconds(allHeldNanos),
                    heldSeconds,
                    throttledBy == null ? null : throttledBy.label(),
                    group.memoryLimit == Long.MAX_VALUE ? null : group.memoryLimit,
                    group.reservedBytes,
                    dispatcher.isAllocationMeasured() ? allocatedBytes : null,
                    depth,
                    waitMicros);
        });
    }
}
