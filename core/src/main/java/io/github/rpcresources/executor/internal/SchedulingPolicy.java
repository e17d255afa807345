package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.executor.internal.Task.State;
import io.github.rpcresources.executor.internal.WeightedFairShare.Participant;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which task runs next. It starts no thread and is told the time, so it can be tested step by step.
 *
 * <p>A task runs in turns. A turn ends with {@link #charge} and then {@link #pause} or {@link #end}, after which
 * {@link #next} fills the free places. Throttling and preemption are nothing more than a paused task not being chosen.
 *
 * <p>Not thread-safe: the dispatcher's lock guards this class and all that it owns.
 */
final class SchedulingPolicy {
    /** When no worker has checked in for this long, they may all be waiting for a lock that a parked task holds. */
    static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MIN_TURN_NANOS = 1_000;

    /**
     * A turn counts for at least this fraction of its length, or tasks that only block would never lose their place.
     */
    private static final int BLOCKING_DISCOUNT = 16;

    /** The same for all, so it only widens the slack: groups of equal priority keep to arrival order for 50 ms. */
    private static final int PEER_WEIGHT = 5;

    final int threads;
    final Throttles gates;
    final List<GroupState> groups = new ArrayList<>();

    private final WeightedFairShare priorities = new WeightedFairShare();
    private final Map<Priority, WeightedFairShare> peers = new EnumMap<>(Priority.class);
    private final List<RunQueue> offers = new ArrayList<>();
    private final Billing billing;
    private final double cores;

    private long submissions;
    private int running;
    private int queued;
    private int paused;
    private long lastCheckInNanos;

    SchedulingPolicy(ExecutorSettings options, Clocks clocks, SlidingWindows windows, RpcLoad load, Heap heap) {
        long now = clocks.nanoTime();
        this.cores = clocks.availableCores();
        this.threads = Objects.requireNonNullElse(options.threads(), Math.max(2, (int) Math.ceil(cores)));
        this.gates = new Throttles(
                new RateBudget(options.cpuLimit().toCores(cores), now),
                new GiveWayController(options.targetCpu(), cores, clocks, load),
                new HeapGate(options.heapThreshold(), heap, now));
        this.billing = new Billing(gates);
        this.lastCheckInNanos = now;

        options.groups().forEach(group -> groups.add(new GroupState(group, cores, windows, now)));
        for (Priority priority : Priority.values()) {
            Participant share = priorities.add(RunQueue.weightOf(priority));
            WeightedFairShare equals = new WeightedFairShare();
            peers.put(priority, equals);
            for (GroupState group : groups) {
                group.add(new RunQueue(group, priority, share, equals.add(PEER_WEIGHT)));
            }
        }
    }

    /** Takes the executor's CPU limit and each group's settings anew. The groups must be the same. */
    void reconfigure(ExecutorSettings settings, long now) {
        gates.cpu.setRate(settings.cpuLimit().toCores(cores), now);
        groups.forEach(group -> group.reconfigure(settings.group(group.name).orElseThrow(), now));
    }

    void add(Task task, long now) {
        task.sequence = submissions++;
        task.submittedNanos = now;
        task.runQueue.queued.addLast(task);
        task.runQueue.group.queued++;
        queued++;
    }

    /** Returns a task that is to run from now on, or null if none may. */
    @Nullable
    Task next(long now) {
        if (running >= threads) {
            return paused > 0 && now - lastCheckInNanos >= STALL_NANOS ? rescueParked(now) : null;
        }
        review(now);
        if (offers.isEmpty()) {
            return null;
        }
        RunQueue chosen = choose(gates.cpu.isScarce(now));
        if (chosen == null) {
            offers.forEach(runQueue -> runQueue.group.totals.hold(ThrottleReason.EXECUTOR_CPU_LIMIT, now));
            gates.noteScarcity();
            return null;
        }
        Task task = chosen.head();
        lastCheckInNanos = now;
        run(task, false, now);
        return task;
    }

    /** Works out afresh which run queues may run, and why the others may not. */
    void review(long now) {
        offers.clear();
        gates.beginRound();
        for (GroupState group : groups) {
            group.offer(offers, gates, threads, now);
        }
    }

    /**
     * Chooses the highest priority that is due, and in it the oldest task of the groups that are due. While the
     * executor's CPU is scarce, a free worker stays idle if all who are due are running already.
     */
    private @Nullable RunQueue choose(boolean scarce) {
        priorities.beginRound();
        offers.forEach(runQueue -> runQueue.amongPriorities.contend());
        priorities.rank(threads, scarce);
        Priority best = null;
        for (RunQueue runQueue : offers) {
            if ((best == null || runQueue.priority.compareTo(best) < 0) && runQueue.amongPriorities.isDue()) {
                best = runQueue.priority;
            }
        }
        if (best == null) {
            return null;
        }

        WeightedFairShare equals = peersOf(best);
        equals.beginRound();
        for (RunQueue runQueue : offers) {
            if (runQueue.priority == best) {
                runQueue.amongPeers.contend();
            }
        }
        equals.rank(threads, scarce);
        RunQueue oldest = null;
        for (RunQueue runQueue : offers) {
            if (runQueue.priority == best
                    && runQueue.amongPeers.isDue()
                    && (oldest == null || runQueue.head().sequence < oldest.head().sequence)) {
                oldest = runQueue;
            }
        }
        return oldest;
    }

    private WeightedFairShare peersOf(Priority priority) {
        return requireNonNull(peers.get(priority));
    }

    private @Nullable Task rescueParked(long now) {
        for (GroupState group : groups) {
            for (RunQueue runQueue : group.runQueues()) {
                for (Task task : runQueue.paused) {
                    if (task.worker != null && gates.check(runQueue, now) == null) {
                        run(task, true, now);
                        return task;
                    }
                }
            }
        }
        return null;
    }

    /** Runs a paused task whatever the limits say, so that it can act on being cancelled. */
    void resumeAnyway(Task task, long now) {
        run(task, true, now);
    }

    private void run(Task task, boolean extra, long now) {
        RunQueue runQueue = task.runQueue;
        if (task.state == State.QUEUED) {
            runQueue.started++;
            runQueue.group.started++;
            runQueue.group.reservedBytes += task.reservedBytes;
        }
        leaveState(task, now);
        task.state = State.RUNNING;
        task.extra = extra;
        task.chargedUntilNanos = now;
        task.cpuSinceCheckInNanos = 0;
        runQueue.addRunning(1);
        running++;
    }

    /** Charges what a running task has used since it was last charged. A negative {@code cpuNanos} is unknown. */
    void charge(Task task, long cpuNanos, long bytes, long now) {
        long wallNanos = now - task.chargedUntilNanos;
        long cost = billing.charge(task, cpuNanos, bytes, now);
        task.sliceNanos += wallNanos;

        RunQueue runQueue = task.runQueue;
        runQueue.chargeShares(Math.max(cost, Math.max(wallNanos / BLOCKING_DISCOUNT, MIN_TURN_NANOS)));
        GroupState group = runQueue.group;
        if (group.queued + group.paused == 0 && (group.started == 1 || !group.cpu.isScarce(now))) {
            group.shares.forgive();
        }
        if (queued + paused == 0 && (running == 1 || !gates.cpu.isScarce(now))) {
            priorities.forgive();
            peersOf(runQueue.priority).forgive();
        }
    }

    /** Ends the turn of a task that has more to do. It stays first in its run queue until its slice is used up. */
    void pause(Task task, long now) {
        leaveState(task, now);
        task.state = State.PAUSED;
        if (task.sliceNanos < SLICE_NANOS) {
            task.runQueue.paused.addFirst(task);
        } else {
            task.sliceNanos = 0;
            task.runQueue.paused.addLast(task);
        }
        task.runQueue.group.paused++;
        paused++;
    }

    /** Ends a task in any state, and gives back all that it held. */
    void end(Task task, Task.Outcome outcome, long now) {
        RunQueue runQueue = task.runQueue;
        if (task.state != State.QUEUED) {
            runQueue.started--;
            runQueue.group.started--;
            runQueue.group.reservedBytes -= task.reservedBytes;
        }
        leaveState(task, now);
        task.state = State.ENDED;
        runQueue.group.totals.count(outcome);
    }

    private void leaveState(Task task, long now) {
        RunQueue runQueue = task.runQueue;
        switch (task.state) {
            case QUEUED -> {
                runQueue.queued.remove(task);
                runQueue.group.queued--;
                queued--;
            }
            case PAUSED -> {
                runQueue.paused.remove(task);
                runQueue.group.paused--;
                paused--;
            }
            case RUNNING -> {
                runQueue.addRunning(-1);
                running--;
                lastCheckInNanos = task.extra ? lastCheckInNanos : now;
            }
            case ENDED -> throw new IllegalStateException("the task has already ended");
        }
    }

    /** Returns how soon {@link #next} may have a new answer though nothing else happens, or {@link Throttles#NEVER}. */
    long reviewInNanos() {
        return Math.min(gates.reviewInNanos(), paused > 0 ? Throttles.POLL_NANOS : Throttles.NEVER);
    }
}
