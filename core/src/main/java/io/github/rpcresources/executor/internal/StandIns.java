package io.github.rpcresources.executor.internal;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which tasks may start on the spare threads, in the places of blocked ones.
 *
 * <p>A blocked task may be waiting for a queued one, so it needs a stand-in. But it may as well be waiting for a slow
 * database, and then a long queue would take every thread that it is offered. So by default only a few start at once.
 * Each further one starts only after its run queue has stood still for a time that grows with their number. A deadlock
 * outlasts any such time, whereas slow work keeps its queue moving.
 *
 * <p>The last spares are kept for what a blocked task has submitted, and for tasks that outrank a blocked one.
 */
final class StandIns {
    private static final int AT_ONCE_BY_DEFAULT = 8;
    private static final int MOST_BY_DEFAULT = 512;
    private static final long PATIENCE_PER_SUBMISSION_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long PATIENCE_PER_OTHER_TASK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final List<GroupState> groups;
    private final int threads;
    private int atOnce;
    private int forAnyTask;
    private int most;

    StandIns(List<GroupState> groups, int threads) {
        this.groups = groups;
        this.threads = threads;
    }

    /** A number that the user has set is never passed, and all of it may start at once. */
    void allow(@Nullable Integer spareThreads) {
        if (spareThreads == null) {
            atOnce = AT_ONCE_BY_DEFAULT;
            most = MOST_BY_DEFAULT;
            forAnyTask = MOST_BY_DEFAULT / 2;
        } else {
            atOnce = spareThreads;
            most = spareThreads;
            forAnyTask = Math.max(1, spareThreads - 1);
        }
    }

    int most() {
        return most;
    }

    /** Takes out the offers that would need a spare thread and may not have one now. */
    void ration(List<RunQueue> offers, int sparesInUse, long now) {
        int open = offers.stream().anyMatch(runQueue -> runQueue.holdsASubmissionOfABlockedTask)
                ? Math.min(forAnyTask, most - 1)
                : forAnyTask;
        offers.removeIf(runQueue -> !mayGoOn(runQueue, sparesInUse, open, now));
    }

    private boolean mayGoOn(RunQueue runQueue, int sparesInUse, int open, long now) {
        boolean submission = runQueue.holdsASubmissionOfABlockedTask;
        if (!runQueue.paused.isEmpty() || runQueue.holdsUpAWaiter || (runQueue.needed != null && !submission)) {
            return true;
        }
        // Its waiters may be waiting for a blocked task, and then their places need stand-ins too.
        boolean fullOfWaiters = runQueue.placesTaken >= threads;
        int inUse = sparesInUse + (fullOfWaiters ? runQueue.waiting : 0);
        if (inUse >= most || (inUse >= open && !submission && !outranksABlockedTask(runQueue))) {
            return false;
        }
        long patienceNanos =
                (inUse - atOnce + 1L) * (submission ? PATIENCE_PER_SUBMISSION_NANOS : PATIENCE_PER_OTHER_TASK_NANOS);
        return (runQueue.blocked == 0 && !fullOfWaiters) || now - runQueue.movedAtNanos >= patienceNanos;
    }

    private boolean outranksABlockedTask(RunQueue offer) {
        return groups.stream()
                .flatMap(group -> group.runQueues().stream())
                .anyMatch(runQueue -> runQueue.blocked > 0 && offer.priority.compareTo(runQueue.priority) < 0);
    }
}
