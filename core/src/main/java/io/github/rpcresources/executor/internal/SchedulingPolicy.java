package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.executor.internal.Task.State;
import io.github.rpcresources.executor.internal.WeightedFairShare.Participant;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.util.internal.Clocks;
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
 * <p>A task runs in turns. A turn starts with {@link #run}, and ends with {@link #charge} and then {@link #park},
 * {@link #suspend} or {@link #end}, after which {@link #next} fills the free places. Throttling and preemption are
 * nothing more than a paused task not being chosen. A task that waits or blocks stays in its turn, but frees its
 * place: see {@link WaitingTasks}.
 *
 * <p>An {@code Error} may strike at any allocation or call. Choosing can be cut short and done again.
 * A change of state ends in {@link TaskStates#move}, which happens whole or not at all.
 *
 * <p>{@link #lock} guards this class and all that it owns.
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

    /** The executor's one lock. A monitor, because taking and leaving one needs neither heap nor stack. */
    final Object lock = new Object();

    final int threads;
    final Throttles throttles;
    final List<GroupState> groups = new ArrayList<>();
    final WaitingTasks waiters;

    private final WeightedFairShare priorities = new WeightedFairShare();
    private final Map<Priority, WeightedFairShare> peers = new EnumMap<>(Priority.class);
    private final Watchlist watchlist;
    private final Offers offers;
    private final TaskStates states;
    private final WaitGraph waitGraph;
    private final StandIns standIns;
    private final TaskCharges charges;

    private ExecutorSettings settings;
    private double cores;
    private long submissions;
    private long lastCheckInNanos;

    SchedulingPolicy(ExecutorSettings initial, Clocks clocks, SlidingWindows windows, RpcLoad load, Heap heap) {
        long now = clocks.nanoTime();
        this.settings = initial;
        this.cores = clocks.availableCores();
        this.threads = Objects.requireNonNullElse(initial.threads(), Math.max(2, (int) Math.ceil(cores)));
        this.throttles = new Throttles(
                new RateBudget(initial.cpuLimit().toCores(cores), now),
                new GiveWayController(initial.targetCpu(), clocks, load),
                new HeapThrottle(initial.heapThreshold(), heap, now));
        throttles.heap.setMaxWait(initial.heapWait());
        initial.groups()
                .forEach(group -> groups.add(new GroupState(groups.size(), group, threads, cores, windows, now)));
        this.watchlist = new Watchlist(groups);
        this.states = new TaskStates(throttles.heap, watchlist);
        this.waiters = new WaitingTasks(lock, states, threads);
        this.waitGraph = new WaitGraph(watchlist, waiters);
        this.standIns = new StandIns(watchlist, threads);
        standIns.allow(initial.spareThreads());
        this.charges = new TaskCharges(throttles);
        this.lastCheckInNanos = now;

        for (Priority priority : Priority.values()) {
            Participant share = priorities.add(RunQueue.weightOf(priority));
            WeightedFairShare equals = new WeightedFairShare();
            peers.put(priority, equals);
            for (GroupState group : groups) {
                group.add(new RunQueue(group, priority, share, equals.add(PEER_WEIGHT)));
            }
        }
        this.offers = new Offers(groups, watchlist, throttles);
    }

    /** Takes anew all that can change while tasks run. The groups must be the same. */
    void reconfigure(ExecutorSettings next, long now) {
        assert Thread.holdsLock(lock);
        offers.invalidate();
        settings = next;
        standIns.allow(settings.spareThreads());
        throttles.heap.setMaxWait(settings.heapWait());
        throttles.cpu.setRate(settings.cpuLimit().toCores(cores), now);
        groups.forEach(group -> group.reconfigure(settings.group(group.name).orElseThrow(), cores, now));
    }

    boolean has(GroupState group) {
        return group.index < groups.size() && groups.get(group.index).equals(group);
    }

    ExecutorSettings settings() {
        return settings;
    }

    /** Works out anew the limits that are shares of the cores, if there are now more or fewer. */
    void noteCores(double available, long now) {
        if (available != cores) {
            cores = available;
            reconfigure(settings, now);
        }
    }

    void add(Task task, long now) {
        assert Thread.holdsLock(lock);
        task.sequence = submissions++;
        task.submittedNanos = now;
        if (task.runQueue.givesWay() && task.isAwaited()) {
            task.runQueue.awaited.add(task);
        }
        states.move(task, State.QUEUED, task.runQueue.queued, false);
    }

    /** Returns the task that should {@link #run} now, or null if none may. */
    @Nullable
    Task next(long now) {
        assert Thread.holdsLock(lock);
        if (states.running() >= threads) {
            return states.paused() > 0 && now - lastCheckInNanos >= STALL_NANOS ? parkedWithinLimits(now) : null;
        }
        RunQueue chosen = reviewAndChoose(now);
        if (chosen != null && !watchlist.contains(chosen.group) && throttles.check(chosen, now) != null) {
            offers.invalidate(); // The heap has filled, or RPCs have come, since the group came to rest.
            chosen = reviewAndChoose(now);
        }
        return chosen == null ? null : chosen.head();
    }

    private @Nullable RunQueue reviewAndChoose(long now) {
        review(now);
        if (states.blocked() > 0) {
            standIns.ration(offers.shortlist, states.running() + states.blocked() - threads, now);
        }
        if (offers.shortlist.isEmpty()) {
            return null;
        }
        RunQueue chosen = choose(throttles.isScarce(throttles.cpu, now));
        if (chosen == null) {
            offers.holdAll(ThrottleReason.EXECUTOR_CPU_LIMIT, now);
            throttles.noteScarcity();
        }
        return chosen;
    }

    /** Works out which run queues may run, and why the others may not. */
    void review(long now) {
        assert Thread.holdsLock(lock);
        waitGraph.markNeeded(waiters.areMany() ? 1 : threads, throttles.heap.wasClosed());
        offers.review(states.blocked() > 0, now);
    }

    /**
     * Chooses the highest priority that is due, and in it the oldest task of the groups that are due. While the
     * executor's CPU is scarce, a free worker stays idle if all who are due are running already.
     */
    private @Nullable RunQueue choose(boolean scarce) {
        List<RunQueue> shortlist = offers.shortlist;
        priorities.beginRound();
        shortlist.forEach(runQueue -> runQueue.amongPriorities.contend());
        if (scarce) {
            // All run queues of a priority have one standing among the priorities.
            groups.get(0).runQueues().forEach(runQueue -> runQueue.amongPriorities.contendIfRunning());
        }
        priorities.rank(threads);
        Priority best = null;
        for (RunQueue runQueue : shortlist) {
            if ((best == null || runQueue.priority.compareTo(best) < 0) && runQueue.amongPriorities.isDue()) {
                best = runQueue.priority;
            }
        }
        return best == null ? null : chooseAmongPeers(best, scarce);
    }

    private @Nullable RunQueue chooseAmongPeers(Priority priority, boolean scarce) {
        WeightedFairShare equals = peersOf(priority);
        equals.beginRound();
        boolean restingMayRun = false;
        for (RunQueue runQueue : offers.shortlist) {
            if (runQueue.priority == priority) {
                runQueue.amongPeers.contend();
                restingMayRun |= !watchlist.contains(runQueue.group);
            }
        }
        if (scarce) {
            watchlist.forEach(group -> group.runQueue(priority).amongPeers.contendIfRunning());
        }
        equals.rank(threads);
        RunQueue oldest = restingMayRun ? offers.resting(priority).oldestUpTo(equals.dueUpTo()) : null;
        for (RunQueue runQueue : offers.shortlist) {
            if (runQueue.priority == priority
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

    private @Nullable Task parkedWithinLimits(long now) {
        for (GroupState group : groups) {
            for (RunQueue runQueue : group.runQueues()) {
                for (Task task : runQueue.paused) {
                    if (task.state == State.PARKED && throttles.check(runQueue, now) == null) {
                        return task;
                    }
                }
            }
        }
        return null;
    }

    /** Starts a turn of the task that {@link #next} gave. */
    void run(Task task, long now) {
        if (task.state == State.QUEUED) {
            RunQueue runQueue = task.runQueue;
            runQueue.movedAtNanos = now;
            runQueue.noteStart(task);
            task.startedForAWaiter = runQueue.needed != null;
            task.startedOnFullHeap = runQueue.isUnimportant() && throttles.heap.pass(now);
        }
        startTurn(task, states.running() >= threads, now);
    }

    /** Runs a parked task whatever the limits say, so that it can act on being cancelled. */
    void resumeAnyway(Task task, long now) {
        startTurn(task, true, now);
    }

    private void startTurn(Task task, boolean extra, long now) {
        assert Thread.holdsLock(lock);
        lastCheckInNanos = extra ? lastCheckInNanos : now;
        task.extra = extra;
        task.chargedUntilNanos = now;
        task.cpuSinceCheckInNanos = 0;
        states.move(task, State.RUNNING, null, false);
    }

    /** Charges what a running task has used since it was last charged. A negative {@code cpuNanos} is unknown. */
    void charge(Task task, long cpuNanos, long bytes, long now) {
        assert Thread.holdsLock(lock);
        long wallNanos = now - task.chargedUntilNanos;
        long cost = charges.charge(task, cpuNanos, bytes, now);
        task.sliceNanos += wallNanos;

        RunQueue runQueue = task.runQueue;
        runQueue.chargeShares(Math.max(cost, Math.max(wallNanos / BLOCKING_DISCOUNT, MIN_TURN_NANOS)));
        GroupState group = runQueue.group;
        if (group.queued + group.paused == 0 && (group.started == 1 || !group.cpu.isScarce(now))) {
            group.shares.forgive();
        }
        if (states.queued() + states.paused() == 0 && (states.running() == 1 || !throttles.cpu.isScarce(now))) {
            priorities.forgive();
            peersOf(runQueue.priority).forgive();
        }
    }

    /** Ends the turn of a task that has reached a checkpoint, and keeps its worker. */
    void park(Task task, long now) {
        pause(task, State.PARKED, now);
    }

    /** Ends the turn of a task that has returned with steps still to do. */
    void suspend(Task task, long now) {
        pause(task, State.SUSPENDED, now);
    }

    /** A paused task stays first in its run queue until its slice is used up. */
    private void pause(Task task, State state, long now) {
        assert Thread.holdsLock(lock);
        noteCheckIn(task, now);
        boolean staysFirst = task.sliceNanos < SLICE_NANOS;
        task.sliceNanos = staysFirst ? task.sliceNanos : 0;
        states.move(task, state, task.runQueue.paused, staysFirst);
    }

    /** Ends a task in any state, and gives back all that it held. */
    void end(Task task, Task.Outcome outcome, long now) {
        assert Thread.holdsLock(lock);
        if (task.state == State.ENDED) {
            throw new IllegalStateException("the task has already ended");
        }
        noteCheckIn(task, now);
        if (!task.runQueue.awaited.isEmpty()) {
            task.runQueue.awaited.remove(task);
        }
        task.runQueue.noteEnd(task);
        Task parent = task.parent;
        Submissions.handOver(task);
        waiters.endWaitsFor(task, parent, now);
        task.runQueue.movedAtNanos = now;
        task.runQueue.group.stats.count(outcome);
        states.move(task, State.ENDED, null, false);
    }

    private void noteCheckIn(Task task, long now) {
        if (task.state == State.RUNNING && !task.extra) {
            lastCheckInNanos = now;
        }
    }

    boolean hasTasksToRun() {
        return states.queued() + states.paused() > 0;
    }

    /** Returns the age of the oldest queued task whose group no limit holds back, or 0. */
    long longestWaitForAWorkerNanos(long now) {
        return groups.stream()
                .filter(group -> group.stats.throttledBy() == null)
                .flatMap(group -> group.runQueues().stream())
                .filter(runQueue -> !runQueue.queued.isEmpty())
                .mapToLong(runQueue -> now - runQueue.queued.first().submittedNanos)
                .max()
                .orElse(0);
    }

    /** Returns how soon {@link #next} may have a new answer though nothing else happens, or {@link Throttles#NEVER}. */
    long reviewInNanos() {
        assert Thread.holdsLock(lock);
        return throttles.reviewInNanos();
    }
}
