package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.util.internal.WarnOnce;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A thread that wakes the dispatcher when a limit may have lifted. It is started when work is first held back. */
final class WakeupThread {
    private final ReentrantLock lock;
    private final Condition changed;
    private final Clocks clocks;
    private final Workers workers;
    private final Runnable alarm;

    // Guarded by the lock.
    private @Nullable Thread thread;
    private boolean armed;
    private long dueNanos;
    private boolean closed;

    /** The alarm runs without the lock. */
    WakeupThread(ReentrantLock lock, Clocks clocks, Workers workers, Runnable alarm) {
        this.lock = lock;
        this.changed = lock.newCondition();
        this.clocks = clocks;
        this.workers = workers;
        this.alarm = alarm;
    }

    /** Has the alarm run by the given time. Needs the lock. */
    void wakeBy(long nanos) {
        if (!armed || nanos - dueNanos < 0) {
            armed = true;
            dueNanos = nanos;
            changed.signal();
        }
        if (thread == null && !closed) {
            Thread made = new Thread(null, this::run, "rpc-resources-timekeeper", 0, false);
            thread = workers.start(made) ? made : null;
        }
    }

    private void run() {
        WarnOnce failed = new WarnOnce(DefaultPriorityExecutor.class);
        while (awaitAlarm()) {
            try {
                alarm.run();
            } catch (RuntimeException | OutOfMemoryError e) {
                failed.warn("The executor could not review its held tasks, and will try again", e);
                retrySoon();
            }
        }
    }

    private void retrySoon() {
        lock.lock();
        try {
            wakeBy(clocks.nanoTime() + Throttles.POLL_NANOS);
        } finally {
            lock.unlock();
        }
    }

    private boolean awaitAlarm() {
        lock.lock();
        try {
            while (!closed) {
                long left = armed ? dueNanos - clocks.nanoTime() : Long.MAX_VALUE;
                if (left <= 0) {
                    armed = false;
                    return true;
                }
                try {
                    changed.awaitNanos(left);
                } catch (InterruptedException ignored) {
                    // Held tasks depend on this thread, so only close ends it.
                }
            }
            return false;
        } finally {
            lock.unlock();
        }
    }

    /** Tells the thread to end, and returns it if there is one. Needs the lock. */
    Optional<Thread> close() {
        closed = true;
        changed.signal();
        return Optional.ofNullable(thread);
    }
}
