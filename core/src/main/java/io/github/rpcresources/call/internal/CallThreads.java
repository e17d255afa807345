package io.github.rpcresources.call.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.compat.internal.VirtualThreads;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.ThreadQueue;
import io.github.rpcresources.slots.internal.ThreadWait;
import io.github.rpcresources.slots.internal.ThreadWaiters;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads that calls run on, which are the app's, and the queues in front of them. Any thread may use it.
 *
 * <p>A worker of a {@link ForkJoinPool}, and so a carrier, stays with one submitter for as long as that has tasks. Calls that
 * waited, each letting the next be granted, would keep it from new calls for good. So every few milliseconds they
 * <em>step aside</em>: each leaves its thread for a moment before it starts, and the worker looks elsewhere.
 */
public final class CallThreads {
    /** How long a call steps aside for. */
    public static final long ASIDE_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    private static final long BETWEEN_STEPS_ASIDE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final DefaultSlotPool pool;
    private final ThreadWaiters waiters;
    private final Clocks clocks;

    @GuardedBy("this")
    private final Map<Executor, ThreadQueue> queues = new WeakHashMap<>();

    /** Most apps have one executor, which this finds with no lock. */
    private volatile @Nullable Known latest;

    private volatile @Nullable ContainerQueue container;
    private volatile @Nullable ContainerQueue carriers;
    private volatile long steppedAsideAtNanos;

    private record Known(Executor executor, ThreadQueue queue) {}

    CallThreads(DefaultSlotPool pool, Clocks clocks) {
        this.pool = pool;
        this.waiters = pool.stats().threadWaiters();
        this.clocks = clocks;
        this.steppedAsideAtNanos = clocks.nanoTime();
    }

    /** Returns the record of a call's waits, of which there has been none so far. */
    public Arrival newArrival(String method) {
        return new Arrival(method, waiters, clocks);
    }

    /** Returns false if a call that has waited this long keeps its thread, whichever executor it has. */
    public boolean mayBeShort(long waitedNanos) {
        return waitedNanos >= ThreadQueue.LONG_WAIT_NANOS || pool.isShortOfThreads();
    }

    public ThreadQueue queueOf(Executor executor) {
        Known known = latest;
        if (known == null || !known.executor.equals(executor)) {
            synchronized (this) {
                known = new Known(executor, queues.computeIfAbsent(executor, first -> pool.threadQueue()));
            }
            latest = known;
        }
        return known.queue;
    }

    synchronized void watchContainer(IntSupplier waiting) {
        if (container == null) {
            container = include(new ContainerQueue(waiting, null));
        }
    }

    /** Returns what a request met on its way to this thread, which a container has given it. */
    ThreadWait waitOfRequest(boolean onVirtualThread) {
        ContainerQueue queue = container;
        if (onVirtualThread) {
            ContainerQueue known = carriers;
            queue = known != null ? known : watchCarriers();
        }
        return queue == null ? ThreadWait.NONE : queue.cameOut(pool.inUse() + pool.waiting(), clocks.nanoTime());
    }

    private synchronized ContainerQueue watchCarriers() {
        ContainerQueue known = carriers;
        if (known == null) {
            known = include(new ContainerQueue(VirtualThreads.waitingForCarriers(), pool.threadQueue()));
            carriers = known;
        }
        return known;
    }

    private ContainerQueue include(ContainerQueue queue) {
        waiters.include(queue);
        return queue;
    }

    /** Returns whether a call that waited, and has just got this thread, is to step aside before it starts. */
    public boolean mustStepAside() {
        Thread thread = Thread.currentThread();
        return (thread instanceof ForkJoinWorkerThread || VirtualThreads.isVirtual(thread))
                && clocks.nanoTime() - steppedAsideAtNanos >= BETWEEN_STEPS_ASIDE_NANOS;
    }

    /** A call that stepped aside has a thread again. */
    public void steppedAside() {
        steppedAsideAtNanos = clocks.nanoTime();
    }

    void tick() {
        waiters.tick(clocks.nanoTime());
    }
}
