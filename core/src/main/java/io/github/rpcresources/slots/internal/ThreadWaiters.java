package io.github.rpcresources.slots.internal;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts the calls that wait for a thread on which to ask the pool for a slot. Any thread may use it, and it takes no lock.
 *
 * <p>Each event loop counts in a stripe of its own, and sees the other stripes as they were up to a millisecond ago.
 *
 * <p>When an executor rejects a new call, grpc-java tells nobody, so its count is never taken back. Calls are therefore counted
 * in <em>cohorts</em>, by when they came. One that has stood still for a while is written off, unless the threads stand still too.
 */
public final class ThreadWaiters {
    /** A wait for a thread that is worth a word of advice. */
    public static final long OVERDUE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long WRITE_OFF_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int STRIPES = Math.min(16, 2 * Runtime.getRuntime().availableProcessors());

    /** Stripes lie this many counts apart, so that no two share a cache line. */
    private static final int SPACING = 32;

    private final Occupancy occupancy;
    private final List<Elsewhere> elsewhere = new CopyOnWriteArrayList<>();

    private volatile Cohort newest = new Cohort();
    private volatile @Nullable Cohort older;
    private volatile int recentCount;
    private volatile long recentAtNanos;

    private final AtomicLong overdueRounds = new AtomicLong();

    // For the sampler.
    private long olderSinceNanos;
    private long movedAtNanos;
    private int olderCount;

    private volatile boolean olderIsOverdue;

    /** A queue whose calls cannot be seen one by one. */
    public interface Elsewhere {
        int count();

        boolean isOverdue();

        /** For the sampler. */
        void tick(long now);
    }

    /** The calls that began to wait in one stretch of time. */
    public static final class Cohort {
        private final AtomicIntegerArray counts = new AtomicIntegerArray((STRIPES + 1) * SPACING);
        private volatile boolean anyServed;
        private volatile boolean writtenOff;

        private Cohort() {}

        /** Takes back one {@link ThreadWaiters#add}. {@code served} says whether that call has a thread. */
        public void remove(int stripe, boolean served) {
            counts.decrementAndGet(stripe);
            if (served && !anyServed) {
                anyServed = true;
            }
        }

        /** Returns whether its calls that still count are taken to have been rejected. */
        public boolean isWrittenOff() {
            return writtenOff;
        }

        private int count() {
            int sum = 0;
            for (int i = 1; i <= STRIPES; i++) {
                sum += counts.get(i * SPACING);
            }
            return sum;
        }
    }

    ThreadWaiters(Occupancy occupancy) {
        this.occupancy = occupancy;
    }

    /** Returns the cohort for a call that begins to wait now. */
    public Cohort cohort() {
        return newest;
    }

    /** Returns the stripe in which this thread counts. */
    public static int stripe() {
        return (int) (1 + Thread.currentThread().getId() % STRIPES) * SPACING;
    }

    /** Counts a call, and returns the depth that it finds: the others like it, and the pool's holders and waiters. */
    public int add(Cohort cohort, int stripe, long now) {
        if (Math.abs(now - recentAtNanos) >= FRESH_NANOS) {
            recentAtNanos = now;
            recentCount = counted();
        }
        return Math.max(cohort.counts.getAndIncrement(stripe), recentCount) + occupancy.depth();
    }

    public void include(Elsewhere queue) {
        elsewhere.add(queue);
    }

    private int counted() {
        Cohort latest = newest;
        Cohort earlier = older;
        return latest.count() + (earlier == null || earlier == latest ? 0 : earlier.count());
    }

    public int count() {
        return counted() + elsewhere.stream().mapToInt(Elsewhere::count).sum();
    }

    /** Returns how many wait now in a queue whose oldest has waited for {@link #OVERDUE_NANOS}. */
    public int overdue() {
        return (olderIsOverdue ? counted() : 0)
                + elsewhere.stream()
                        .filter(Elsewhere::isOverdue)
                        .mapToInt(Elsewhere::count)
                        .sum();
    }

    /** Returns in how many of the sampler's rounds some call was {@link #overdue}. */
    public long overdueRounds() {
        return overdueRounds.get();
    }

    /** For the sampler. */
    public void tick(long now) {
        elsewhere.forEach(queue -> queue.tick(now));
        if (overdue() > 0) {
            overdueRounds.incrementAndGet();
        }
        Cohort earlier = older;
        int left = earlier == null ? 0 : earlier.count();
        if (left != olderCount || (occupancy.inUse() > 0 && !newest.anyServed)) {
            olderCount = left;
            movedAtNanos = now;
        }
        if (left > 0 && now - movedAtNanos < WRITE_OFF_NANOS) {
            olderIsOverdue = now - olderSinceNanos >= OVERDUE_NANOS;
            return;
        }
        if (earlier != null && left > 0) {
            earlier.writtenOff = true;
        }
        olderIsOverdue = false;
        olderCount = newest.count();
        older = olderCount == 0 ? null : newest;
        if (olderCount > 0) {
            newest = new Cohort();
            olderSinceNanos = now;
            movedAtNanos = now;
        }
    }
}
