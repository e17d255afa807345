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
 * <p>What a blocked task has submitted is paced in the same way, but more briskly. It needs no spare, and uses up
 * none of another run queue's. The last of several spares is kept for tasks that outrank a blocked one.
 */
final class StandIns {
    /**
     * How many stand-ins there may be, and how long a run queue must have stood still for each beyond the first few.
     */
    private record Pace(int atOnce, int most, long stepNanos) {
        long patienceNanos(int inUse) {
            return Math.min((inUse - atOnce + 1L) * stepNanos, LONGEST_PATIENCE_NANOS);
        }
    }

    private static final long LONGEST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    static final int MOST_BY_DEFAULT = 256;

    private static final Pace BY_DEFAULT = new Pace(8, MOST_BY_DEFAULT, TimeUnit.MILLISECONDS.toNanos(20));
    private static final Pace FOR_SUBMISSIONS = new Pace(24, 1024, TimeUnit.MILLISECONDS.toNanos(1));

    private final Watchlist watchlist;
    private final int threads;
    private Pace spares = BY_DEFAULT;

    StandIns(Watchlist watchlist, int threads) {
        this.watchlist = watchlist;
        this.threads = threads;
    }

    /** All of a number that the user has set may start at once. */
    void allow(@Nullable Integer spareThreads) {
        spares = spareThreads == null ? BY_DEFAULT : new Pace(spareThreads, spareThreads, 0);
    }

    /** Takes out the offers that would need a stand-in and may not have one now. */
    void ration(List<RunQueue> offers, int standIns, long now) {
        int submissions = watchlist
                .runQueues()
                .mapToInt(runQueue -> runQueue.submissionsUnderWay)
                .sum();
        offers.removeIf(runQueue -> !mayGoOn(runQueue, standIns, submissions - runQueue.submissionsUnderWay, now));
    }

    private boolean mayGoOn(RunQueue runQueue, int standIns, int submissionsElsewhere, long now) {
        boolean submission = runQueue.holdsASubmissionOfABlockedTask;
        if (!runQueue.paused.isEmpty() || runQueue.holdsUpAWaiter || (runQueue.needed != null && !submission)) {
            return true;
        }
        // Its waiters may be waiting for a blocked task, and then their places need stand-ins too.
        boolean fullOfWaiters = runQueue.placesTaken >= threads;
        int inUse = standIns + (fullOfWaiters ? runQueue.waiting : 0);
        long stillNanos = runQueue.blocked > 0 || fullOfWaiters ? now - runQueue.movedAtNanos : Long.MAX_VALUE;
        if (submission && inUse < FOR_SUBMISSIONS.most && stillNanos >= FOR_SUBMISSIONS.patienceNanos(inUse)) {
            return true;
        }
        int sparesInUse = inUse - submissionsElsewhere;
        boolean isLastOfSeveral = spares.most > 1 && sparesInUse == spares.most - 1;
        return sparesInUse < spares.most
                && stillNanos >= spares.patienceNanos(sparesInUse)
                && (!isLastOfSeveral || outranksABlockedTask(runQueue));
    }

    private boolean outranksABlockedTask(RunQueue offer) {
        return watchlist
                .runQueues()
                .anyMatch(runQueue -> runQueue.blocked > 0 && offer.priority.compareTo(runQueue.priority) < 0);
    }
}
