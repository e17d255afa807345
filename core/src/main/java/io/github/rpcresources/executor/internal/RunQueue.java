package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.internal.WeightedFairShare.Participant;
import io.github.rpcresources.policy.Priority;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/** The tasks of one priority in one group, first in, first out. Paused tasks go before those that have not started. */
final class RunQueue {
    final GroupState group;
    final Priority priority;
    final TaskList queued = new TaskList();
    final TaskList paused = new TaskList();

    /** The standing of the run queue's priority among all priorities. */
    final Participant amongPriorities;

    /** The run queue's standing among other groups' run queues of the same priority. */
    final Participant amongPeers;

    /** The run queue's standing in its group, where run queues compete for the group's limits. */
    final Participant inGroup;

    /** Its tasks that a critical call was waiting for when they were last looked at. */
    final Set<Task> awaited = new LinkedHashSet<>();

    /** Tasks that are running or paused. */
    int started;

    RunQueue(GroupState group, Priority priority, Participant amongPriorities, Participant amongPeers) {
        this.group = group;
        this.priority = priority;
        this.amongPriorities = amongPriorities;
        this.amongPeers = amongPeers;
        this.inGroup = group.shares.add(weightOf(priority));
    }

    static int weightOf(Priority priority) {
        return switch (priority) {
            case CRITICAL -> 16;
            case HIGH -> 8;
            case NORMAL -> 4;
            case LOW -> 2;
            case BACKGROUND -> 1;
        };
    }

    /** Returns whether its tasks give way to RPCs. Needs no lock. */
    boolean givesWay() {
        Boolean chosen = group.settings.giveWay();
        return chosen != null ? chosen : isUnimportant();
    }

    /**
     * Returns whether a task that a critical call waits for is queued or paused here. The run queue then does not give
     * way: that task can only run after those ahead of it.
     */
    boolean holdsUpACriticalCall() {
        if (awaited.isEmpty()) {
            return false;
        }
        for (Iterator<Task> tasks = awaited.iterator(); tasks.hasNext(); ) {
            Task task = tasks.next();
            if (!task.isAwaited()) {
                tasks.remove();
            } else if (task.state.queued + task.state.paused > 0) {
                return true;
            }
        }
        return false;
    }

    boolean isUnimportant() {
        return priority.compareTo(Priority.LOW) >= 0;
    }

    /** Returns the next task of a run queue that has one. */
    Task head() {
        return paused.isEmpty() ? queued.first() : paused.first();
    }

    /** Returns the memory that running the next task would add to the group's reservations. */
    long neededBytes() {
        return paused.isEmpty() ? queued.first().reservedBytes : 0;
    }

    void chargeShares(long nanos) {
        amongPriorities.charge(nanos);
        amongPeers.charge(nanos);
        inGroup.charge(nanos);
    }
}
