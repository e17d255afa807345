package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.executor.internal.Shares.Share;
import io.github.rpcresources.executor.internal.Task.State;
import io.github.rpcresources.metrics.internal.Windows;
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
final class Policy {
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
    final Gates gates;
    final List<GroupQueue> groups = new ArrayList<>();

    private final Shares priorities = new Shares();
    private final Map<Priority, Shares> peers = new EnumMap<>(Priority.class);
    private final List<Lane> offers = new ArrayList<>();
    private final Billing billing;

    private long submissions;
    private int running;
    private int queued;
    private int paused;
    private long lastCheckInNanos;

    Policy(ExecutorConfig options, Clocks clocks, Windows windows, RpcLoad load, Heap heap) {
        long now = clocks.nanoTime();
        double cores = clocks.availableCores();
        this.threads = Objects.requireNonNullElse(options.threads(), Math.max(2, (int) Math.ceil(cores)));
        this.gates = new Gates(
                new Budget(options.cpuLimit().toCores(cores), now),
                new Backoff(options.targetCpu(), cores, clocks, load),
                new HeapGate(options.heapThreshold(), heap, now));
        this.billing = new Billing(gates);
        this.lastCheckInNanos = now;

        List<GroupConfig> settings = options.groups();
        settings.forEach(group -> groups.add(new GroupQueue(group, cores, windows, now)));
        for (Priority priority : Priority.values()) {
            Share share = priorities.add(Lane.weightOf(priority));
            Shares equals = new Shares();
            peers.put(priority, equals);
            for (int i = 0; i < groups.size(); i++) {
                GroupQueue group = groups.get(i);
                group.add(new Lane(group, priority, settings.get(i).giveWay(), share, equals.add(PEER_WEIGHT)));
            }
        }
    }

    void add(Task task, long now) {
        task.sequence = submissions++;
        task.submittedNanos = now;
        task.lane.queued.addLast(task);
        task.lane.group.queued++;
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
        Lane chosen = choose(gates.cpu.isScarce(now));
        if (chosen == null) {
            offers.forEach(lane -> lane.group.totals.hold(HoldReason.EXECUTOR_CPU_LIMIT, now));
            gates.noteScarcity();
            return null;
        }
        Task task = chosen.head();
        lastCheckInNanos = now;
        run(task, false, now);
        return task;
    }

    /** Works out afresh which lanes may run, and why the others may not. */
    void review(long now) {
        offers.clear();
        gates.beginRound();
        for (GroupQueue group : groups) {
            group.offer(offers, gates, threads, now);
        }
    }

    /**
     * Chooses the highest priority that is due, and in it the oldest task of the groups that are due. While the
     * executor's CPU is scarce, a free worker stays idle if all who are due are running already.
     */
    private @Nullable Lane choose(boolean scarce) {
        priorities.beginRound();
        offers.forEach(lane -> lane.amongPriorities.contend());
        priorities.rank(threads, scarce);
        Priority best = null;
        for (Lane lane : offers) {
            if ((best == null || lane.priority.compareTo(best) < 0) && lane.amongPriorities.isDue()) {
                best = lane.priority;
            }
        }
        if (best == null) {
            return null;
        }

        Shares equals = peersOf(best);
        equals.beginRound();
        for (Lane lane : offers) {
            if (lane.priority == best) {
                lane.amongPeers.contend();
            }
        }
        equals.rank(threads, scarce);
        Lane oldest = null;
        for (Lane lane : offers) {
            if (lane.priority == best
                    && lane.amongPeers.isDue()
                    && (oldest == null || lane.head().sequence < oldest.head().sequence)) {
                oldest = lane;
            }
        }
        return oldest;
    }

    private Shares peersOf(Priority priority) {
        return requireNonNull(peers.get(priority));
    }

    private @Nullable Task rescueParked(long now) {
        for (GroupQueue group : groups) {
            for (Lane lane : group.lanes()) {
                for (Task task : lane.paused) {
                    if (task.worker != null && gates.check(lane, now) == null) {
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
        Lane lane = task.lane;
        if (task.state == State.QUEUED) {
            lane.started++;
            lane.group.started++;
            lane.group.reservedBytes += task.reservedBytes;
        }
        leaveState(task, now);
        task.state = State.RUNNING;
        task.extra = extra;
        task.chargedUntilNanos = now;
        task.cpuSinceCheckInNanos = 0;
        lane.addRunning(1);
        running++;
    }

    /** Charges what a running task has used since it was last charged. A negative {@code cpuNanos} is unknown. */
    void charge(Task task, long cpuNanos, long bytes, long now) {
        long wallNanos = now - task.chargedUntilNanos;
        long cost = billing.charge(task, cpuNanos, bytes, now);
        task.sliceNanos += wallNanos;

        Lane lane = task.lane;
        lane.chargeShares(Math.max(cost, Math.max(wallNanos / BLOCKING_DISCOUNT, MIN_TURN_NANOS)));
        GroupQueue group = lane.group;
        if (group.queued + group.paused == 0 && (group.started == 1 || !group.cpu.isScarce(now))) {
            group.shares.forgive();
        }
        if (queued + paused == 0 && (running == 1 || !gates.cpu.isScarce(now))) {
            priorities.forgive();
            peersOf(lane.priority).forgive();
        }
    }

    /** Ends the turn of a task that has more to do. It stays first in its lane until its slice is used up. */
    void pause(Task task, long now) {
        leaveState(task, now);
        task.state = State.PAUSED;
        if (task.sliceNanos < SLICE_NANOS) {
            task.lane.paused.addFirst(task);
        } else {
            task.sliceNanos = 0;
            task.lane.paused.addLast(task);
        }
        task.lane.group.paused++;
        paused++;
    }

    /** Ends a task in any state, and gives back all that it held. */
    void end(Task task, Task.Outcome outcome, long now) {
        Lane lane = task.lane;
        if (task.state != State.QUEUED) {
            lane.started--;
            lane.group.started--;
            lane.group.reservedBytes -= task.reservedBytes;
        }
        leaveState(task, now);
        task.state = State.ENDED;
        lane.group.totals.count(outcome);
    }

    private void leaveState(Task task, long now) {
        Lane lane = task.lane;
        switch (task.state) {
            case QUEUED -> {
                lane.queued.remove(task);
                lane.group.queued--;
                queued--;
            }
            case PAUSED -> {
                lane.paused.remove(task);
                lane.group.paused--;
                paused--;
            }
            case RUNNING -> {
                lane.addRunning(-1);
                running--;
                lastCheckInNanos = task.extra ? lastCheckInNanos : now;
            }
            case ENDED -> throw new IllegalStateException("the task has already ended");
        }
    }

    /** Returns how soon {@link #next} may have a new answer though nothing else happens, or {@link Gates#NEVER}. */
    long reviewInNanos() {
        return Math.min(gates.reviewInNanos(), paused > 0 ? Gates.POLL_NANOS : Gates.NEVER);
    }
}
