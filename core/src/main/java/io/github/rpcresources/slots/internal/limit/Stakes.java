package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * What the calls of each priority in a pool have to lose if less important ones queue ahead of them at a bottleneck. With fair
 * shares on, any caller may have a better claim than another, so nobody has time to spare. Guarded by the {@link AdaptiveLimit}.
 */
final class Stakes {
    private static final long MEMORY_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** The shares of calls that wait and that are slowed are averages over about this many. */
    private static final int MEMORY_CALLS = 4;

    private final Map<Priority, Stake> byPriority = new EnumMap<>(Priority.class);
    private volatile boolean sharedFairly;

    private static final class Stake {
        final Priority priority;
        long seenAtNanos;
        double spareNanos = Double.POSITIVE_INFINITY;
        long spareAtNanos;
        int calls;

        /** Until a call has ended, it is safer to assume that they all do. */
        double waitingShare = 1;

        double slowedShare;
        long lastStartNanos;
        boolean lastWasSlowed;

        Stake(Priority priority) {
            this.priority = priority;
        }

        boolean isAbove(Priority other, long now) {
            return priority.compareTo(other) < 0 && now - seenAtNanos < MEMORY_NANOS;
        }
    }

    boolean isSharedFairly() {
        return sharedFairly;
    }

    void setSharedFairly(boolean value) {
        sharedFairly = value;
    }

    /** Notes a call that has this much time to spare. */
    void noteCall(Priority priority, double spareNanos, long now) {
        Stake stake = byPriority.computeIfAbsent(priority, Stake::new);
        stake.seenAtNanos = now;
        if (spareNanos <= stake.spareNanos || now - stake.spareAtNanos > MEMORY_NANOS) {
            stake.spareNanos = spareNanos;
            stake.spareAtNanos = now;
        }
    }

    /**
     * Notes how a call went.
     *
     * @param waited false if it was too quick to have waited for anything, as a health check is
     */
    void noteEnd(Run run, boolean waited, boolean slowed) {
        Stake stake = byPriority.computeIfAbsent(run.priority, Stake::new);
        stake.lastStartNanos = run.startNanos;
        stake.lastWasSlowed = slowed;
        stake.calls = Math.min(MEMORY_CALLS, stake.calls + 1);
        stake.waitingShare += ((waited ? 1 : 0) - stake.waitingShare) / stake.calls;
        stake.slowedShare += ((slowed ? 1 : 0) - stake.slowedShare) / stake.calls;
    }

    /** Returns the least time that a recent, more important call had to spare. It is infinite if there was none. */
    double spareAbove(Priority priority, long now) {
        double least = sharedFairly ? 0 : Double.POSITIVE_INFINITY;
        for (Stake stake : byPriority.values()) {
            if (stake.isAbove(priority, now)) {
                least = Math.min(least, stake.spareNanos);
            }
        }
        return least;
    }

    /** Returns whether more important calls wait for something, and so may share a bottleneck. */
    boolean anyWaitsAbove(Priority priority, long now) {
        return sharedFairly || anyAbove(priority, stake -> stake.waitingShare > 0.25, now);
    }

    /** Returns whether more important calls are mostly slowed, and so are likely to share one. */
    boolean anySlowedAbove(Priority priority, long now) {
        return anyAbove(priority, stake -> stake.slowedShare > 0.5, now);
    }

    /** Returns whether a more important call has started since then, and was not slowed. */
    boolean anyUnharmedAbove(Priority priority, long sinceNanos, long now) {
        return !sharedFairly
                && anyAbove(
                        priority,
                        stake -> stake.calls > 0 && !stake.lastWasSlowed && stake.lastStartNanos - sinceNanos > 0,
                        now);
    }

    private boolean anyAbove(Priority priority, Predicate<Stake> condition, long now) {
        for (Stake stake : byPriority.values()) {
            if (stake.isAbove(priority, now) && condition.test(stake)) {
                return true;
            }
        }
        return false;
    }
}
