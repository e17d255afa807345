package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.metrics.internal.Windows;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One group as the policy sees it: its lanes, its own limits, and which of its lanes may run. */
final class GroupQueue {
    final String name;
    final Priority priority;
    final Budget cpu;
    final Budget allocation;
    final long memoryLimit;
    final long taskMemory;
    final Shares shares = new Shares();
    private final Map<Priority, Lane> lanesByPriority = new EnumMap<>(Priority.class);
    final GroupTotals totals = new GroupTotals();

    // These three need no lock.
    final StripedHistogram depth;
    final StripedHistogram waitNanos;
    final CountDownLatch terminated = new CountDownLatch(1);

    int queued;
    int started;
    int paused;
    long reservedBytes;
    boolean shutDown;

    private final int maxConcurrency;
    private final List<Lane> lanes = new ArrayList<>();
    private final List<Lane> contenders = new ArrayList<>();

    GroupQueue(GroupConfig options, double availableCores, Windows windows, long now) {
        Long bytesPerSecond = options.allocationPerSecond();
        this.name = options.name();
        this.priority = options.priority();
        this.cpu = new Budget(options.cpuLimit().toCores(availableCores), now);
        this.allocation = new Budget(bytesPerSecond == null ? Double.POSITIVE_INFINITY : bytesPerSecond / 1e9, now);
        this.memoryLimit = Objects.requireNonNullElse(options.memoryLimit(), Long.MAX_VALUE);
        this.taskMemory = options.taskMemory();
        this.depth = windows.histogram();
        this.waitNanos = windows.histogram();
        this.maxConcurrency = Objects.requireNonNullElse(options.maxConcurrency(), Integer.MAX_VALUE);
        if (taskMemory > memoryLimit) {
            throw new IllegalArgumentException("task-memory of task group \"" + name + "\" must be at most its"
                    + " memory-limit of " + memoryLimit + " bytes, but was " + taskMemory);
        }
    }

    /** Adds a lane. The most important comes first. */
    void add(Lane lane) {
        lanes.add(lane);
        lanesByPriority.put(lane.priority, lane);
    }

    Lane lane(Priority priority) {
        return requireNonNull(lanesByPriority.get(priority));
    }

    List<Lane> lanes() {
        return lanes;
    }

    boolean isTerminated() {
        return shutDown && queued + started == 0;
    }

    void signalIfTerminated() {
        if (isTerminated()) {
            terminated.countDown();
        }
    }

    /** Returns why the task cannot be accepted, as the end of a sentence about the group, or null if it can. */
    @Nullable
    String refusal(Task task, int queueCapacity) {
        if (shutDown) {
            return "is shut down";
        }
        if (task.reservedBytes > memoryLimit) {
            return "can never run a task that reserves " + task.reservedBytes + " bytes: rpc-resources.executor.groups."
                    + name + ".memory-limit is " + memoryLimit + " bytes";
        }
        if (queued >= queueCapacity) {
            return "has a full queue: rpc-resources.executor.queue-capacity is " + queueCapacity;
        }
        return null;
    }

    /** Adds the lanes whose next task may run to {@code offers}, and notes what holds back the others. */
    void offer(List<Lane> offers, Gates gates, int threads, long now) {
        if (queued + paused == 0) {
            totals.hold(null, now);
            return;
        }
        HoldReason held = findContenders(gates, threads, now);
        // A task that is due keeps the memory that comes free from less important ones. More important ones pass it
        // only while they are due themselves, so a large task is not starved by small ones.
        boolean dueTaskWaits = false;
        for (Lane lane : contenders) {
            HoldReason reason = checkRoom(lane, dueTaskWaits);
            if (reason != null) {
                held = held == null ? reason : held;
                dueTaskWaits |= lane.inGroup.isDue();
            } else if (lane.inGroup.isDue()) {
                offers.add(lane);
            } else if (cpu.isScarce(now)) {
                held = held == null ? HoldReason.CPU_LIMIT : held;
                gates.noteScarcity();
            }
        }
        if (dueTaskWaits) {
            offerThoseThatNeedNoRoom(offers);
        }
        totals.hold(held, now);
    }

    private @Nullable HoldReason findContenders(Gates gates, int threads, long now) {
        HoldReason held = null;
        contenders.clear();
        shares.beginRound();
        for (Lane lane : lanes) {
            // A lane starts no more tasks than there are workers. That is what bounds the spare threads.
            if (lane.paused.isEmpty() && (lane.queued.isEmpty() || lane.started >= threads)) {
                continue;
            }
            HoldReason reason = gates.check(lane, now);
            if (reason == null) {
                contenders.add(lane);
                lane.inGroup.contend();
            } else if (held == null) {
                held = reason;
            }
        }
        if (!contenders.isEmpty()) {
            shares.rank(threads, cpu.isScarce(now));
        }
        return held;
    }

    private @Nullable HoldReason checkRoom(Lane lane, boolean memoryIsSpokenFor) {
        if (lane.paused.isEmpty() && started >= maxConcurrency) {
            return HoldReason.MAX_CONCURRENCY;
        }
        long free = memoryIsSpokenFor ? 0 : memoryLimit - reservedBytes;
        return lane.neededBytes() > free ? HoldReason.MEMORY_LIMIT : null;
    }

    /** Room comes only from tasks that end, so paused ones must go on even out of turn. */
    private void offerThoseThatNeedNoRoom(List<Lane> offers) {
        for (Lane lane : contenders) {
            if (!lane.inGroup.isDue() && checkRoom(lane, true) == null) {
                offers.add(lane);
            }
        }
    }
}
