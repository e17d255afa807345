package io.github.rpcresources.slots.internal;

import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One timer task for all of a pool's waiters. Guarded by the {@link QueueController}. */
final class ExpiryTimer {
    private final ScheduledExecutorService timer;
    private final LongConsumer onRing;
    private @Nullable Future<?> pending;
    private long ringsAtNanos;

    /** Numbers the settings, since a task may already be running when it is replaced. */
    private long setting;

    /** {@code onRing} is given a number to pass to {@link #rang}. */
    ExpiryTimer(ScheduledExecutorService timer, LongConsumer onRing) {
        this.timer = timer;
        this.onRing = onRing;
    }

    /** Makes sure of a ring after this delay at the latest. Returns false if the timer takes no more tasks. */
    boolean ringWithin(long delayNanos, long now) {
        if (pending != null && ringsAtNanos - now <= delayNanos) {
            return !timer.isShutdown();
        }
        cancel();
        long number = ++setting;
        try {
            pending = timer.schedule(() -> onRing.accept(number), delayNanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException shutDown) {
            return false;
        }
        ringsAtNanos = now + delayNanos;
        return true;
    }

    void rang(long number) {
        if (number == setting) {
            pending = null;
        }
    }

    void cancel() {
        if (pending != null) {
            pending.cancel(false);
            pending = null;
        }
    }
}
