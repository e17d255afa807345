package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.util.internal.Clocks;
import java.util.concurrent.TimeUnit;

/**
 * Moves the queue for one executor's threads into the pool, where priorities, shares and shedding apply. It need not know how
 * many threads there are, and leaves none idle while a call could use it.
 *
 * <p>A call that has waited long for its thread gives that up, and joins the pool's queue. Such calls are granted a
 * <em>batch</em> at a time, and the next batch follows once all of the last have a thread again. While a batch is full, threads
 * are <em>short</em>, and other calls give theirs up too. So the executor's own queue holds one batch, and calls that have
 * only to ask for a slot. Critical calls keep their threads, and so do calls that cost little more to run than to queue.
 *
 * <p>A batch grows while its calls start close together, and shrinks when they do not. The wait of its first call is no
 * reason to shrink, since that may be for work which is none of ours.
 *
 * <p>A mere burst fills batches too, if its calls arrive faster than threads wake. So nobody is refused for a shortage until that
 * is <em>proven</em>, by calls of one batch that start far apart: those before them have kept their threads.
 *
 * <p>Any thread may use it. Its monitor is taken inside the {@link QueueController}'s, and nothing is taken inside it.
 */
public final class ThreadQueue {
    /** A wait for a thread that shows a queue, and not just a slow wake-up. */
    public static final long LONG_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** However long the max wait, health checks must not wait behind a longer queue than this. */
    private static final long LATE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Queueing costs some tens of microseconds, so a quicker call keeps its thread unless it has waited longer in proportion. */
    private static final long CHEAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** The time over which a batch may start, or half of its first call's wait if that is more. */
    private static final long SPREAD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** An executor may drop a task. A batch counts as lost once a call that came this much later has a thread. */
    private static final long OVERTAKEN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** A flood leaves threads free now and then. Were the proof lost each time, whole queues would be let through. */
    private static final long PROOF_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int FIRST_SIZE = 2;

    /** The most calls that a batch has for each {@link #SPREAD_NANOS} over which it may start. */
    private static final int MAX_SIZE = 64;

    private final DefaultSlotPool pool;
    private final Clocks clocks;

    @GuardedBy("this")
    private long batch = 1;

    @GuardedBy("this")
    private int size = FIRST_SIZE;

    @GuardedBy("this")
    private int granted;

    @GuardedBy("this")
    private int started;

    @GuardedBy("this")
    private long lastGrantNanos;

    @GuardedBy("this")
    private long firstStartNanos;

    /** Whether the pool has been told that threads are short. Unlike {@link #full}, it lasts from one batch to the next. */
    private volatile boolean reported;

    /** It lasts until threads have been free for {@link #PROOF_NANOS}, or batches have grown to {@link #MAX_SIZE}. */
    private volatile boolean proven;

    @GuardedBy("this")
    private long reportedAtNanos;

    private volatile boolean full;

    ThreadQueue(DefaultSlotPool pool, Clocks clocks) {
        this.pool = pool;
        this.clocks = clocks;
    }

    /** Returns whether the ticket may have to give up its thread. If not, that has taken no lock to find out. */
    boolean concerns(Ticket ticket, ThreadWait wait) {
        return (full || (wait.nanos >= LONG_WAIT_NANOS && isHarmful(ticket, wait)))
                && ticket.queuePriority() != Priority.CRITICAL
                && !isCheap(
                        wait.runNanos > 0 ? wait.runNanos : ticket.workload().quickRunNanos(), wait.nanos)
                && !wasForOtherWork(wait);
    }

    /** Among equals, the executor's own order is as good as any until it makes them late. */
    private boolean isHarmful(Ticket ticket, ThreadWait wait) {
        return ticket.mayHaveBetters() || wait.nanos >= Math.min(pool.settings().maxWaitNanos(), LATE_NANOS);
    }

    private static boolean isCheap(long runNanos, long waitNanos) {
        return runNanos > 0 && runNanos < CHEAP_NANOS * LONG_WAIT_NANOS / Math.max(LONG_WAIT_NANOS, waitNanos);
    }

    /**
     * Returns whether all the calls that it found, one after another, would have taken less time than it waited. The threads are
     * then taken by other work, and it would only have to wait for that again. That says nothing if there may be just one thread.
     */
    private boolean wasForOtherWork(ThreadWait wait) {
        return wait.runNanos > 0
                && wait.foundDepth > 0
                && wait.runNanos < wait.nanos / wait.foundDepth
                && pool.inUse() > FIRST_SIZE;
    }

    /**
     * Decides whether an arrival gives up its thread. If so, the caller must go on to serve the queue.
     *
     * @param hasRoom whether it could wait without anybody being refused. If not, it takes a proven shortage to turn it away
     */
    boolean takesThreadOf(Ticket ticket, ThreadWait wait, boolean hasRoom) {
        if (!concerns(ticket, wait)) {
            return false;
        }
        synchronized (this) {
            wait.gaveUpThread = hasRoom || (full && proven);
            if (full && clocks.nanoTime() - wait.nanos - lastGrantNanos > OVERTAKEN_NANOS) {
                beginBatch(FIRST_SIZE);
                report(false);
            }
            return wait.gaveUpThread;
        }
    }

    /** Returns whether a waiter must stay where it is, even if a slot is free. */
    boolean holdsBack(ThreadWait wait) {
        return full && wait.gaveUpThread;
    }

    boolean isShortFor(ThreadWait wait) {
        return reported && proven && wait.gaveUpThread;
    }

    void noteGrant(ThreadWait wait, long now) {
        if (!wait.gaveUpThread) {
            return;
        }
        synchronized (this) {
            wait.batch = batch;
            lastGrantNanos = now;
            full = ++granted >= size;
            report(reported || full);
        }
    }

    /** A call that was granted has a thread, or needs none any more. Later calls for the same wait do nothing. */
    void noteStart(ThreadWait wait) {
        if (wait.gaveUpThread && endsBatch(wait)) {
            pool.controller().serve();
            synchronized (this) {
                report(full);
            }
        }
    }

    private synchronized boolean endsBatch(ThreadWait wait) {
        if (wait.batch != batch) {
            return false;
        }
        wait.batch = 0;
        long now = clocks.nanoTime();
        if (started++ == 0) {
            firstStartNanos = now;
        }
        long spreadNanos = now - firstStartNanos;
        long allowedNanos = Math.max(SPREAD_NANOS, (firstStartNanos - lastGrantNanos) / 2);
        proven = (full && spreadNanos > allowedNanos) || (proven && size < MAX_SIZE);
        if (started < granted) {
            return false;
        }
        beginBatch(full ? nextSize(spreadNanos, allowedNanos) : Math.max(FIRST_SIZE, granted));
        return true;
    }

    @GuardedBy("this")
    private int nextSize(long spreadNanos, long allowedNanos) {
        return (int)
                (spreadNanos <= allowedNanos
                        ? Math.min(MAX_SIZE * allowedNanos / SPREAD_NANOS, size + size / 2 + 1)
                        : Math.max(1, size * allowedNanos / spreadNanos));
    }

    @GuardedBy("this")
    private void beginBatch(int itsSize) {
        batch++;
        size = itsSize;
        granted = 0;
        started = 0;
        full = false;
    }

    @GuardedBy("this")
    private void report(boolean isShort) {
        if (reported != isShort) {
            long now = clocks.nanoTime();
            proven = proven && (reported || now - reportedAtNanos < PROOF_NANOS);
            reported = isShort;
            reportedAtNanos = now;
            pool.occupancy().countShortExecutors(isShort ? 1 : -1);
        }
    }
}
