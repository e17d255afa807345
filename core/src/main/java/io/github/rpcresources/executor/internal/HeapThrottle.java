package io.github.rpcresources.executor.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Keeps unimportant tasks from starting while the heap is nearly full of live objects.
 *
 * <p>Only a collection shows that memory has been released, and a quiet process may not have one for hours. So while
 * this holds tasks back it asks for collections, ever more rarely, and never for more than 2% of the time.
 *
 * <p>The task that would release memory may be among those held. So they pass one at a time once {@code heap-wait} is
 * over, and while a task that has started is waiting for one of them. One that has passed and is blocked may be waiting
 * for the next, which follows it after another {@code heap-wait}.
 */
final class HeapThrottle {
    private static final long READ_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long FIRST_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_GAP_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int GAP_PER_COLLECTION_TIME = 50;

    final Heap heap;

    /** The tasks that started on a full heap, and have neither ended nor begun to wait. {@link TaskStates} counts them. */
    int passing;

    int passingAndBlocked;

    private final double threshold;
    private long maxWaitNanos;
    private boolean closed;
    private long closedAtNanos;
    private long passedAtNanos;
    private long readAtNanos;
    private long collectAtNanos;
    private long gapNanos = FIRST_GAP_NANOS;

    HeapThrottle(double threshold, Heap heap, long now) {
        this.threshold = threshold;
        this.heap = heap;
        this.readAtNanos = now - READ_EVERY_NANOS;
        this.collectAtNanos = now;
    }

    void setMaxWait(Duration wait) {
        maxWaitNanos = TimeUnit.NANOSECONDS.convert(wait);
    }

    /** Returns whether a task that is waiting to start must go on waiting. */
    boolean holdsBack(boolean needed, long now) {
        if (!isClosed(now)) {
            return false;
        }
        if (passing > 0) {
            return passing > passingAndBlocked || now - passedAtNanos < maxWaitNanos;
        }
        return !needed && now - closedAtNanos < maxWaitNanos;
    }

    /** Notes that an unimportant task is starting. Returns whether it does so on a full heap. */
    boolean pass(long now) {
        passedAtNanos = now;
        return closed;
    }

    boolean wasClosed() {
        return closed;
    }

    boolean isClosed(long now) {
        if (threshold < 1 && now - readAtNanos >= READ_EVERY_NANOS) {
            boolean wasClosed = closed;
            closed = heap.isOverAfterCollection(threshold);
            // Nobody reads the heap while no task is queued, so after a long gap it may have been open in between.
            if (!wasClosed || now - readAtNanos > LONGEST_GAP_NANOS) {
                closedAtNanos = now;
            }
            readAtNanos = now;
            if (closed && !wasClosed) {
                gapNanos = FIRST_GAP_NANOS;
                collectAtNanos = now + Math.max(gapNanos, collectAtNanos - now);
            }
        }
        return closed;
    }

    /** A fresh reading means that a task is waiting, since nothing else reads the heap. */
    boolean wantsCollection(long now) {
        return closed && now - readAtNanos < READ_EVERY_NANOS && now - collectAtNanos >= 0;
    }

    void collected(long start, long now) {
        gapNanos = Math.min(2 * gapNanos, LONGEST_GAP_NANOS);
        collectAtNanos = now + Math.max(gapNanos, GAP_PER_COLLECTION_TIME * (now - start));
        readAtNanos = now - READ_EVERY_NANOS;
    }
}
