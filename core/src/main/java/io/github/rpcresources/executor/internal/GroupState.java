package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One group as the policy sees it: its run queues, its own limits, and which of its run queues may run. */
final class GroupState {
    final String name;

    /** Its place among the groups. */
    final int index;

    final RateBudget cpu;
    final RateBudget allocation;
    final WeightedFairShare shares = new WeightedFairShare();
    private final Map<Priority, RunQueue> runQueuesByPriority = new EnumMap<>(Priority.class);
    final GroupStats stats = new GroupStats(this);

    // These four may be read without the lock.
    volatile GroupSettings settings;
    final StripedHistogram depth;
    final StripedHistogram waitNanos;
    final CountDownLatch terminated = new CountDownLatch(1);

    long memoryLimit;
    int queued;
    int started;
    int paused;
    int waiting;
    int blocked;
    long reservedBytes;
    boolean shutDown;

    private final int threads;
    private int maxConcurrency;
    private boolean heldByHeap;
    private final List<RunQueue> runQueues = new ArrayList<>();
    private final List<RunQueue> contenders = new ArrayList<>();

    GroupState(
            int index, GroupSettings settings, int threads, double availableCores, SlidingWindows windows, long now) {
        this.index = index;
        this.threads = threads;
        this.name = settings.name();
        this.cpu = new RateBudget(Double.POSITIVE_INFINITY, now);
        this.allocation = new RateBudget(Double.POSITIVE_INFINITY, now);
        this.depth = windows.histogram();
        this.waitNanos = windows.histogram();
        this.settings = settings;
        reconfigure(settings, availableCores, now);
    }

    /** The limits bind every task at once. A task that has been accepted keeps its priority and its reservation. */
    void reconfigure(GroupSettings next, double availableCores, long now) {
        Long bytesPerSecond = next.allocationPerSecond();
        settings = next;
        cpu.setRate(next.cpuLimit().toCores(availableCores), now);
        allocation.setRate(bytesPerSecond == null ? Double.POSITIVE_INFINITY : bytesPerSecond / 1e9, now);
        memoryLimit = Objects.requireNonNullElse(next.memoryLimit(), Long.MAX_VALUE);
        maxConcurrency = Objects.requireNonNullElse(next.maxConcurrency(), Integer.MAX_VALUE);
    }

    /** Adds a run queue. The most important comes first. */
    void add(RunQueue runQueue) {
        runQueues.add(runQueue);
        runQueuesByPriority.put(runQueue.priority, runQueue);
    }

    RunQueue runQueue(Priority priority) {
        return requireNonNull(runQueuesByPriority.get(priority));
    }

    List<RunQueue> runQueues() {
        return runQueues;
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

    /**
     * Adds the run queues whose next task may run to {@code offers}, and notes what holds back the others.
     *
     * @param standingIn whether some task is blocked, so that {@link StandIns} judges a run queue that has no place left
     */
    void offer(List<RunQueue> offers, Throttles throttles, boolean standingIn, long now) {
        heldByHeap = false;
        if (queued + paused == 0) {
            stats.hold(null, now);
            return;
        }
        ThrottleReason held = findContenders(throttles, standingIn, now);
        // A task that is due keeps the memory that comes free from less important ones. More important ones pass it
        // only while they are due themselves, so a large task is not starved by small ones.
        boolean dueTaskWaits = false;
        for (RunQueue runQueue : contenders) {
            ThrottleReason reason = checkRoom(runQueue, dueTaskWaits);
            if (reason != null) {
                held = held == null ? reason : held;
                dueTaskWaits |= runQueue.inGroup.isDue();
            } else if (runQueue.inGroup.isDue()) {
                offers.add(runQueue);
            } else if (throttles.isScarce(cpu, now)) {
                held = held == null ? ThrottleReason.CPU_LIMIT : held;
                throttles.noteScarcity();
            }
        }
        if (dueTaskWaits) {
            offerThoseThatNeedNoRoom(offers);
        }
        stats.hold(held, now);
    }

    /**
     * Returns whether what it has just offered can change only with its own tasks, or as {@link Throttles#continueRound}
     * foresees. Other groups' tasks decide what a waiter needs, and who may pass a full heap.
     */
    boolean mayRest() {
        if (started > 0 || heldByHeap) {
            return false;
        }
        for (RunQueue runQueue : runQueues) {
            if (runQueue.isNeeded()) {
                return false;
            }
        }
        return true;
    }

    private @Nullable ThrottleReason findContenders(Throttles throttles, boolean standingIn, long now) {
        ThrottleReason held = null;
        contenders.clear();
        shares.beginRound();
        for (RunQueue runQueue : runQueues) {
            boolean mayStartOne = standingIn ? !runQueue.queued.isEmpty() : hasTaskAndPlace(runQueue);
            if (runQueue.paused.isEmpty() && runQueue.needed == null && !mayStartOne) {
                continue;
            }
            ThrottleReason reason = throttles.check(runQueue, now);
            if (reason == null) {
                contenders.add(runQueue);
                runQueue.inGroup.contend();
            } else if (held == null) {
                held = reason;
            }
            heldByHeap |= reason == ThrottleReason.HEAP_THRESHOLD;
        }
        if (!contenders.isEmpty()) {
            if (throttles.isScarce(cpu, now)) {
                runQueues.forEach(runQueue -> runQueue.inGroup.contendIfRunning());
            }
            shares.rank(threads);
        }
        return held;
    }

    /** A run queue starts no more tasks than there are workers. That bounds the threads that paused tasks hold. */
    private boolean hasTaskAndPlace(RunQueue runQueue) {
        return !runQueue.queued.isEmpty() && runQueue.placesTaken < threads;
    }

    /** Returns whether the tasks that have started leave room for the run queue's oldest. */
    boolean canStartInOrder(RunQueue runQueue) {
        return hasTaskAndPlace(runQueue) && lackOfRoom(runQueue.queued.first(), false) == null;
    }

    boolean isSerial() {
        return maxConcurrency == 1;
    }

    private @Nullable ThrottleReason checkRoom(RunQueue runQueue, boolean memoryIsSpokenFor) {
        boolean needsNone = !runQueue.paused.isEmpty() || runQueue.neededMayStart;
        return needsNone ? null : lackOfRoom(runQueue.head(), memoryIsSpokenFor);
    }

    /** Returns the limit that keeps a queued task from starting until another ends, if any. */
    @Nullable
    ThrottleReason lackOfRoom(Task task, boolean memoryIsSpokenFor) {
        if (started >= maxConcurrency) {
            return ThrottleReason.MAX_CONCURRENCY;
        }
        // The limit may have been lowered: below what is reserved, or below an accepted task, which then runs alone.
        long free = memoryIsSpokenFor ? 0 : Math.max(0, memoryLimit - reservedBytes);
        return Math.min(task.reservedBytes, memoryLimit) > free ? ThrottleReason.MEMORY_LIMIT : null;
    }

    /** Room comes only from tasks that end, so paused ones must go on even out of turn. */
    private void offerThoseThatNeedNoRoom(List<RunQueue> offers) {
        for (RunQueue runQueue : contenders) {
            if (!runQueue.inGroup.isDue() && checkRoom(runQueue, true) == null) {
                offers.add(runQueue);
            }
        }
    }
}
