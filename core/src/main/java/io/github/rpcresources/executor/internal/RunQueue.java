package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.internal.WeightedFairShare.Participant;
import io.github.rpcresources.policy.Priority;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tasks of one priority in one group, first in, first out. Paused tasks go before those that have not started. */
final class RunQueue {
    /** So many tasks in a row that each submit the next may well go on for ever. */
    private static final int LONG_CHAIN = 16;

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

    /** Its started tasks, less those that started for a waiter and those that are blocked. */
    int placesTaken;

    int waiting;
    int blocked;

    /** When one of its tasks last started or ended. */
    long movedAtNanos;

    /**
     * Set when a task ends before its submissions. The oldest task then starts before any other submission may pass it, or
     * tasks that each submit the next would keep it out for good.
     */
    boolean oldestGoesNext;

    /** The task that last started for that reason, until it ends. */
    private @Nullable Task letThrough;

    /** A queued task that goes before the others, because a waiter needs it. {@link WaitGraph} sets these five. */
    @Nullable
    Task needed;

    boolean neededMayStart;

    /** Whether some waiter cannot go on until a task that is queued here has run. */
    boolean holdsUpAWaiter;

    boolean holdsASubmissionOfABlockedTask;

    /** Its running or blocked tasks that a blocked task has submitted. */
    int submissionsUnderWay;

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
        if (!paused.isEmpty()) {
            return paused.first();
        }
        return needed != null ? needed : queued.first();
    }

    /** Call it while the task is still queued. */
    void noteStart(Task task) {
        if (oldestGoesNext && task.equals(queued.first())) {
            oldestGoesNext = false;
            letThrough = task;
        }
    }

    /**
     * Submissions that are left to a started task may be what it is blocked on. Only a long chain of them lets older tasks
     * through, and one at a time, or a queue of such parents would all start.
     */
    void noteEnd(Task task) {
        if (task.equals(letThrough)) {
            letThrough = null;
        }
        oldestGoesNext |= task.submissions != null
                && (task.parent == null || (task.handOvers >= LONG_CHAIN && letThrough == null));
    }

    boolean isNeeded() {
        return needed != null || holdsUpAWaiter || holdsASubmissionOfABlockedTask;
    }

    void forgetNeeds() {
        needed = null;
        neededMayStart = false;
        holdsUpAWaiter = false;
        holdsASubmissionOfABlockedTask = false;
        submissionsUnderWay = 0;
    }

    void chargeShares(long nanos) {
        amongPriorities.charge(nanos);
        amongPeers.charge(nanos);
        inGroup.charge(nanos);
    }
}
