package io.github.rpcresources.call.internal;

import io.github.rpcresources.slots.internal.ThreadQueue;
import io.github.rpcresources.slots.internal.ThreadWait;
import io.github.rpcresources.slots.internal.ThreadWaiters;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The queue in which requests wait for a container's threads, or for carriers. Only its length can be seen, so a wait is
 * estimated by <em>laps</em>: a lap lasts until as many requests have come out as were in the queue when it began.
 *
 * <p>Any thread may use it. It takes no lock, and a race only blurs one estimate.
 */
final class ContainerQueue implements ThreadWaiters.Elsewhere {
    private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final IntSupplier length;
    private final @Nullable ThreadQueue queue;

    /** The requests that have yet to come out in this lap. There is a lap whenever the queue was last seen to have any. */
    private final AtomicInteger toGo = new AtomicInteger();

    private volatile int recentLength;
    private volatile long recentAtNanos;
    private volatile long lapSinceNanos;
    private volatile long lastLapNanos;

    /** {@code queue} is null if a request that waits for a slot keeps its thread from others. */
    ContainerQueue(IntSupplier length, @Nullable ThreadQueue queue) {
        this.length = length;
        this.queue = queue;
    }

    /** Counts a request that has come out, and returns what it met, given how many the pool has. */
    ThreadWait cameOut(int poolDepth, long now) {
        int seen = recentLength;
        long nanos = seen == 0 ? 0 : waitNanos(now);
        if (Math.abs(now - recentAtNanos) >= FRESH_NANOS) {
            tick(now);
        }
        if (seen > 0 && toGo.decrementAndGet() == 0) {
            lastLapNanos = now - lapSinceNanos;
            beginLap(recentLength, now);
        }
        if (nanos < Arrival.WAKE_UP_NANOS) {
            return queue == null ? ThreadWait.NONE : new ThreadWait(0, 0, queue);
        }
        return new ThreadWait(poolDepth + seen, nanos, queue);
    }

    private long waitNanos(long now) {
        return Math.max(lastLapNanos, now - lapSinceNanos);
    }

    private void beginLap(int requests, long now) {
        lapSinceNanos = now;
        toGo.set(requests);
    }

    @Override
    public void tick(long now) {
        recentAtNanos = now;
        int found = count();
        if (found > 0 && recentLength == 0) {
            lastLapNanos = 0;
            beginLap(found, now);
        } else if (found > 0 && toGo.get() <= 0) {
            beginLap(found, now);
        }
        recentLength = found;
    }

    @Override
    public int count() {
        return Math.max(0, length.getAsInt());
    }

    @Override
    public boolean isOverdue() {
        return recentLength > 0 && waitNanos(recentAtNanos) >= ThreadWaiters.OVERDUE_NANOS;
    }
}
