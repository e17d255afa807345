package io.github.rpcresources.streams.internal;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a held sender is keeping its own call's callbacks from running, as it does if it has a lock that they need or the
 * last thread of their executor. It puts an empty task in their queue now and then, and sees whether that gets through.
 *
 * <p>Only the sender uses it, and for one wait.
 */
public final class CallbackProbe {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(900);

    private final Supplier<@Nullable Executor> callbacks;
    private final LongSupplier nanoClock;
    private long askedAtNanos;
    private volatile boolean queued;

    /** The supplier gives null while the wait can end with no callback. */
    public CallbackProbe(Supplier<@Nullable Executor> callbacks, LongSupplier nanoClock) {
        this.callbacks = callbacks;
        this.nanoClock = nanoClock;
        this.askedAtNanos = nanoClock.getAsLong();
    }

    /** Ask about once a second. A short wait costs nothing but a reading of the clock. */
    public boolean findsThemStuck() {
        long now = nanoClock.getAsLong();
        if (now - askedAtNanos < PATIENCE_NANOS) {
            return false;
        }
        Executor queue = callbacks.get();
        if (queue != null && queued) {
            return true;
        }
        askedAtNanos = now;
        if (queue != null) {
            queued = true;
            try {
                queue.execute(() -> queued = false);
            } catch (RejectedExecutionException noThreadToSpare) {
                return true;
            }
        }
        return false;
    }
}
