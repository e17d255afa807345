package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What the calls of each priority in a pool have to lose if less important ones queue ahead of them at a bottleneck. With fair
 * shares on, any caller may have a better claim than another, so everything is at stake. Guarded by the {@link AdaptiveLimit}.
 */
final class Stakes {
    private static final long MEMORY_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Map<Priority, Stake> byPriority = new EnumMap<>(Priority.class);

    private volatile boolean sharedFairly;

    private static final class Stake {
        final Priority priority;
        double spareNanos = Double.POSITIVE_INFINITY;
        long spareAtNanos;
        boolean waited;
        long waitedAtNanos;

        Stake(Priority priority) {
            this.priority = priority;
        }

        boolean outranks(Priority other) {
            return priority.compareTo(other) < 0;
        }
    }

    void setSharedFairly(boolean value) {
        sharedFairly = value;
    }

    /**
     * Notes a call.
     *
     * @param mayWait false if it was too quick to have waited for anything, as a health check is
     */
    void note(Priority priority, double spareNanos, boolean mayWait, long now) {
        Stake stake = byPriority.computeIfAbsent(priority, Stake::new);
        if (spareNanos <= stake.spareNanos || now - stake.spareAtNanos > MEMORY_NANOS / 2) {
            stake.spareNanos = spareNanos;
            stake.spareAtNanos = now;
        }
        if (mayWait) {
            stake.waited = true;
            stake.waitedAtNanos = now;
        }
    }

    /** Returns the least time that a recent, more important call had to spare. It is infinite if there was none. */
    double spareAbove(Priority priority, long now) {
        double least = sharedFairly ? 0 : Double.POSITIVE_INFINITY;
        for (Stake stake : byPriority.values()) {
            if (stake.outranks(priority) && now - stake.spareAtNanos < MEMORY_NANOS) {
                least = Math.min(least, stake.spareNanos);
            }
        }
        return least;
    }

    /** Returns whether a recent, more important call may have waited for something, and so may share a bottleneck. */
    boolean anyWaitsAbove(Priority priority, long now) {
        for (Stake stake : byPriority.values()) {
            if (stake.outranks(priority) && stake.waited && now - stake.waitedAtNanos < MEMORY_NANOS) {
                return true;
            }
        }
        return sharedFairly;
    }
}
