package io.github.rpcresources.util.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread that rings a few alarms, and ends only when it is closed. It starts when an alarm is first set; if it
 * cannot, each later setting tries again.
 *
 * <p>Setting an alarm and waiting for one allocate nothing. A {@code ScheduledThreadPoolExecutor} allocates for both,
 * and so loses its thread or its periodic task when the heap is full for a moment.
 *
 * <p>Actions run without this object's monitor, under which no other lock is taken.
 */
public final class AlarmThread implements AlarmTimer {
    private final ThreadFactory factory;
    private final LongSupplier clock;
    private final Recovery recovery;

    @GuardedBy("this")
    private final List<Entry> alarms = new ArrayList<>();

    @GuardedBy("this")
    private @Nullable Thread thread;

    @GuardedBy("this")
    private boolean closed;

    public AlarmThread(ThreadFactory factory, LongSupplier clock, Recovery recovery) {
        this.factory = factory;
        this.clock = clock;
        this.recovery = recovery;
    }

    @Override
    public synchronized Alarm newAlarm(Runnable action) {
        Entry alarm = new Entry(action);
        alarms.add(alarm);
        return alarm;
    }

    public synchronized boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    /** Tells the thread to end, and returns it if there is one. */
    @CanIgnoreReturnValue
    public synchronized Optional<Thread> close() {
        closed = true;
        LockSupport.unpark(thread);
        return Optional.ofNullable(thread);
    }

    @GuardedBy("this")
    private void start() {
        try {
            BooleanSupplier round = this::ringOrWait;
            Thread made = factory.newThread(() -> recovery.repeat(round));
            made.start();
            thread = made;
        } catch (Throwable noThread) {
            recovery.note(noThread);
        }
    }

    private boolean ringOrWait() {
        Entry first = null;
        long leftNanos = Long.MAX_VALUE;
        synchronized (this) {
            if (closed) {
                return false;
            }
            long now = clock.getAsLong();
            for (int i = 0; i < alarms.size(); i++) {
                Entry alarm = alarms.get(i);
                if (alarm.set && alarm.dueNanos - now < leftNanos) {
                    first = alarm;
                    leftNanos = alarm.dueNanos - now;
                }
            }
        }
        Thread.interrupted(); // An interrupt that an action left behind would keep the thread from parking.
        if (first != null && leftNanos <= 0) {
            first.ring();
        } else {
            LockSupport.parkNanos(this, leftNanos);
        }
        return true;
    }

    /** Its mutable fields are guarded by the timer's monitor. */
    private final class Entry implements Alarm {
        private final Runnable action;
        private boolean set;
        private long dueNanos;

        Entry(Runnable action) {
            this.action = action;
        }

        @Override
        public boolean ringWithin(long delayNanos) {
            synchronized (AlarmThread.this) {
                if (closed) {
                    return false;
                }
                long now = clock.getAsLong();
                if (!set || delayNanos < dueNanos - now) {
                    LockSupport.unpark(thread);
                    set = true;
                    dueNanos = now + delayNanos;
                }
                if (thread == null) {
                    start();
                }
                return true;
            }
        }

        @Override
        public void cancel() {
            synchronized (AlarmThread.this) {
                set = false;
            }
        }

        void ring() {
            cancel();
            try {
                action.run();
            } catch (Throwable failure) {
                // Due at once: the pause comes from the thread's loop. Other alarms that are due are older, and go
                // first.
                synchronized (AlarmThread.this) {
                    set = true;
                    dueNanos = clock.getAsLong();
                }
                throw failure;
            }
        }
    }
}
