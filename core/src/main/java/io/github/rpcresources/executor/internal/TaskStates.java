package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.internal.Task.State;
import org.jspecify.annotations.Nullable;

/**
 * Moves tasks from one {@link State} to another, and keeps every count of them in step: the executor's, each group's and
 * each run queue's. Guarded by the executor's lock.
 */
final class TaskStates {
    private final HeapThrottle heap;
    private final Watchlist watchlist;

    private int queued;
    private int running;
    private int paused;
    private int waiting;
    private int blocked;

    TaskStates(HeapThrottle heap, Watchlist watchlist) {
        this.heap = heap;
        this.watchlist = watchlist;
    }

    /**
     * The only place that changes a task's state, its list or any count of tasks. Once it has begun to, it calls
     * nothing and allocates nothing, so neither a full stack nor a full heap can stop it halfway. Keep it so.
     *
     * @param list the list that the task joins, if any
     * @param first whether it joins at the front
     */
    void move(Task task, State to, @Nullable TaskList list, boolean first) {
        watchlist.add(task.runQueue.group);

        int queuedChange = to.queued - task.state.queued;
        int runningChange = to.running - task.state.running;
        int pausedChange = to.paused - task.state.paused;
        int waitingChange = to.waiting - task.state.waiting;
        int blockedChange = to.blocked - task.state.blocked;
        int startedChange = to.started - task.state.started;
        task.state = to;
        task.waitsFor = null;
        task.awaitsAFuture = false;

        task.previous.next = task.next;
        task.next.previous = task.previous;
        task.previous = list == null ? task : first ? list.ends : list.ends.previous;
        task.next = list == null ? task : task.previous.next;
        task.previous.next = task;
        task.next.previous = task;

        RunQueue runQueue = task.runQueue;
        runQueue.placesTaken += task.startedForAWaiter ? 0 : startedChange - blockedChange;
        runQueue.waiting += waitingChange;
        runQueue.blocked += blockedChange;
        runQueue.amongPriorities.running += runningChange;
        runQueue.amongPeers.running += runningChange;
        runQueue.inGroup.running += runningChange;

        GroupState group = runQueue.group;
        group.queued += queuedChange;
        group.started += startedChange;
        group.paused += pausedChange;
        group.waiting += waitingChange;
        group.blocked += blockedChange;
        group.reservedBytes += startedChange * task.reservedBytes;

        queued += queuedChange;
        running += runningChange;
        paused += pausedChange;
        waiting += waitingChange;
        blocked += blockedChange;
        heap.passing += task.startedOnFullHeap ? startedChange - waitingChange : 0;
        heap.passingAndBlocked += task.startedOnFullHeap ? blockedChange : 0;
    }

    int queued() {
        return queued;
    }

    int running() {
        return running;
    }

    int paused() {
        return paused;
    }

    int waiting() {
        return waiting;
    }

    int blocked() {
        return blocked;
    }
}
