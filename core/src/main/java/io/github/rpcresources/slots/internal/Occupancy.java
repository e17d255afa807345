package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A pool's slots in use and its waiters, counted in one word.
 *
 * <p>That makes the depth an arrival finds exact, and closes the gap between a release and a new waiter: either the
 * release sees the waiter and serves the queue, or the waiter, which serves the queue after joining, sees the free
 * slot.
 *
 * <p>A method limit's slot is taken before the pool's, and put back if the pool has none. Somebody may have joined the queue
 * for want of it meanwhile, so a caller that fails to take a slot must go on to serve the queue.
 */
final class Occupancy {
    private static final long ONE_WAITER = 1L << Integer.SIZE;

    private final AtomicLong counts = new AtomicLong();
    private final AtomicInteger shortExecutors = new AtomicInteger();

    int inUse() {
        return inUseOf(counts.get());
    }

    int waiting() {
        return waitingOf(counts.get());
    }

    int depth() {
        return depthOf(counts.get());
    }

    /** Returns whether some {@link ThreadQueue} has found that its executor's threads are the bottleneck. */
    boolean isShortOfThreads() {
        return shortExecutors.get() > 0;
    }

    void countShortExecutors(int change) {
        shortExecutors.addAndGet(change);
    }

    /** Takes a slot whatever the limits, and returns the depth before. */
    @CanIgnoreReturnValue
    int take(@Nullable MethodLimit methodLimit) {
        if (methodLimit != null) {
            methodLimit.take();
        }
        return depthOf(counts.getAndIncrement());
    }

    /** Returns the depth before, or -1 if there is no free slot or it may be a waiter's. */
    int takeIfNobodyWaits(@Nullable MethodLimit methodLimit, int limit) {
        return tryTake(methodLimit, limit, 0, 1);
    }

    /** Takes a free slot that no waiter can use. */
    boolean takePastWaiters(@Nullable MethodLimit methodLimit, int limit) {
        return tryTake(methodLimit, limit, Integer.MAX_VALUE, 1) >= 0;
    }

    /** Turns a waiter into the holder of a free slot. */
    boolean takeForWaiter(@Nullable MethodLimit methodLimit, int limit) {
        return tryTake(methodLimit, limit, Integer.MAX_VALUE, 1 - ONE_WAITER) >= 0;
    }

    void takeForWaiterPastLimits(@Nullable MethodLimit methodLimit) {
        if (methodLimit != null) {
            methodLimit.take();
        }
        counts.addAndGet(1 - ONE_WAITER);
    }

    /** Returns a slot, and tells whether anybody waits. */
    @CanIgnoreReturnValue
    boolean giveBack(@Nullable MethodLimit methodLimit) {
        if (methodLimit != null) {
            methodLimit.giveBack();
        }
        return waitingOf(counts.decrementAndGet()) > 0;
    }

    void addWaiter() {
        counts.addAndGet(ONE_WAITER);
    }

    void removeWaiter() {
        counts.addAndGet(-ONE_WAITER);
    }

    private int tryTake(@Nullable MethodLimit methodLimit, int limit, int maxWaiting, long change) {
        long seen = counts.get();
        if (!admits(seen, limit, maxWaiting) || (methodLimit != null && !methodLimit.tryTake())) {
            return -1;
        }
        for (; admits(seen, limit, maxWaiting); seen = counts.get()) {
            if (counts.compareAndSet(seen, seen + change)) {
                return depthOf(seen);
            }
        }
        if (methodLimit != null) {
            methodLimit.giveBack();
        }
        return -1;
    }

    private static boolean admits(long counts, int limit, int maxWaiting) {
        return inUseOf(counts) < limit && waitingOf(counts) <= maxWaiting;
    }

    private static int inUseOf(long counts) {
        return (int) counts;
    }

    private static int waitingOf(long counts) {
        return (int) (counts >>> Integer.SIZE);
    }

    private static int depthOf(long counts) {
        return inUseOf(counts) + waitingOf(counts);
    }
}
