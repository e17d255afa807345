package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.internal.Task.State;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out which queued tasks the waiting ones need, so that no waiter keeps out the task that it waits for.
 *
 * <p>A waiter gives up its worker's place, but still counts among the tasks that its run queue has started. Only a
 * needed task may start beyond that count, and the newest waiter is served first. So threads grow with the depth of the
 * waits, and not with the length of a queue.
 *
 * <p>A waiter also keeps its part of {@code max-concurrency} and {@code memory-limit}. Those are passed only if no task
 * that holds them can ever end otherwise. The task that passes them can, so they are passed by one task at a time.
 *
 * <p>Only a wait that was announced counts for that. What a blocked task has submitted goes first too, but within the limits.
 */
final class WaitGraph {
    private final Watchlist watchlist;
    private final TaskList waiters;
    private final AwaitedFutures futures;
    private final Map<GroupState, Set<Task>> deadlocks = new HashMap<>();
    private boolean marked;

    /** What a queued task is to a started one. */
    enum Need {
        /** The started one has said that it waits for it. */
        CERTAIN,
        /** The started one submitted it, and waits for another. */
        SIBLING,
        /** The started one submitted it, and is blocked. */
        SUBMITTED
    }

    WaitGraph(Watchlist watchlist, WaitingTasks waiting) {
        this.watchlist = watchlist;
        this.waiters = waiting.newestFirst;
        this.futures = waiting.futures;
    }

    /** Tells each run queue afresh what is needed of it. A waiter may have {@code width} tasks under way in each. */
    void markNeeded(int width, boolean heapIsFull) {
        if (marked) {
            deadlocks.clear();
            watchlist.forEach(group -> group.runQueues().forEach(RunQueue::forgetNeeds));
        }
        marked = !waiters.isEmpty();
        if (!marked) {
            return;
        }
        for (Task waiter : waiters) {
            Task awaited = waiter.waitsFor == null ? null : nextToStart(waiter.waitsFor, width);
            if (awaited != null) {
                mark(awaited, Need.CERTAIN, heapIsFull);
            }
            if (waiter.submissions != null) {
                for (Set<Task> children : waiter.submissions.byRunQueue()) {
                    if (waiter.state == State.BLOCKED) {
                        countUnderWay(children);
                    }
                    Task child = nextToStart(children, width);
                    if (child != null) {
                        mark(child, needOfSubmissions(waiter), heapIsFull);
                    }
                }
            }
        }
    }

    /** Looks no further than the first that has not started. */
    private static void countUnderWay(Set<Task> submissionsOfABlockedTask) {
        for (Task task : submissionsOfABlockedTask) {
            if (task.state == State.QUEUED) {
                return;
            }
            task.runQueue.submissionsUnderWay += task.state.running + task.state.blocked;
        }
    }

    private static Need needOfSubmissions(Task waiter) {
        if (waiter.state == State.BLOCKED) {
            return Need.SUBMITTED;
        }
        return waiter.waitsFor == null ? Need.CERTAIN : Need.SIBLING;
    }

    private static @Nullable Task nextToStart(Collection<Task> tasks, int width) {
        int started = 0;
        for (Task task : tasks) {
            if (task.state == State.QUEUED) {
                return task;
            }
            started += task.state.started;
            if (started >= width) {
                break;
            }
        }
        return null;
    }

    private void mark(Task task, Need need, boolean heapIsFull) {
        RunQueue runQueue = task.runQueue;
        GroupState group = runQueue.group;
        watchlist.add(group);
        boolean stuck = need == Need.CERTAIN;
        runQueue.holdsUpAWaiter |= stuck;
        runQueue.holdsASubmissionOfABlockedTask |= need == Need.SUBMITTED;
        // Where no waiter is in the way, the task's turn will come, and the order of submission is kept.
        // Behind a full heap it would not, short of letting all the older tasks through. A serial group's order is
        // worth that.
        boolean goesAlone = need != Need.SIBLING && heapIsFull && runQueue.isUnimportant() && !group.isSerial();
        if (runQueue.neededMayStart
                || (group.waiting + group.blocked == 0 && !goesAlone)
                || (need == Need.SUBMITTED && runQueue.oldestGoesNext)
                || (need == Need.SIBLING && group.canStartInOrder(runQueue))) {
            return;
        }
        if (group.lackOfRoom(task, false) == null
                || (stuck && deadlocks.computeIfAbsent(group, this::deadlockOf).contains(task))) {
            runQueue.needed = task;
            runQueue.neededMayStart = true;
        } else if (stuck && runQueue.needed == null) {
            runQueue.needed = task; // Smaller tasks do not take the room that comes free.
        }
    }

    /** Returns all the tasks that the group's started ones wait for, at any remove, or none if one of them can go on. */
    private Set<Task> deadlockOf(GroupState start) {
        Set<GroupState> full = new HashSet<>();
        Set<Task> seen = new HashSet<>();
        Deque<Task> toFollow = new ArrayDeque<>();
        if (!addHolders(start, full, toFollow)) {
            return Set.of();
        }
        for (Task task = toFollow.poll(); task != null; task = toFollow.poll()) {
            if (seen.add(task) && !addWhatHoldsUp(task, full, toFollow)) {
                return Set.of();
            }
        }
        return seen;
    }

    /** Returns false if the task needs no other to go on. */
    private boolean addWhatHoldsUp(Task task, Set<GroupState> full, Deque<Task> toFollow) {
        if (task.state == State.QUEUED) {
            GroupState group = task.runQueue.group;
            return group.lackOfRoom(task, false) != null && addHolders(group, full, toFollow);
        }
        if (task.state != State.WAITING || (task.awaitsAFuture && !futures.holdsUp(task))) {
            return false;
        }
        if (task.waitsFor != null) {
            addUpToFirstQueued(task.waitsFor, toFollow);
            return true;
        }
        if (task.submissions == null) {
            return false;
        }
        task.submissions.byRunQueue().forEach(children -> addUpToFirstQueued(children, toFollow));
        return true;
    }

    private static void addUpToFirstQueued(Collection<Task> tasks, Deque<Task> toFollow) {
        for (Task task : tasks) {
            toFollow.add(task);
            if (task.state == State.QUEUED) {
                return;
            }
        }
    }

    /** Returns false if some started task of the group is not waiting. */
    private boolean addHolders(GroupState group, Set<GroupState> full, Deque<Task> toFollow) {
        if (group.started > group.waiting) {
            return false;
        }
        if (full.add(group)) {
            for (Task waiter : waiters) {
                if (group.equals(waiter.runQueue.group)) {
                    toFollow.add(waiter);
                }
            }
        }
        return true;
    }
}
