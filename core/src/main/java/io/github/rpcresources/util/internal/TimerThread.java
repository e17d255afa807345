package io.github.rpcresources.util.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread that rings a few alarms, runs any number of scheduled tasks, and ends only when it is closed. It starts
 * when it is first needed; if it cannot, each later need tries again.
 *
 * <p>An alarm is for what must go on when the heap is full. Setting an alarm and waiting for one allocate nothing. A {@code ScheduledThreadPoolExecutor} allocates for both,
 * and so loses its thread or its periodic task when the heap is full for a moment.
 *
 * <p>Actions run without this object's monitor, under which no other lock is taken.
 */
public final class TimerThread implements AlarmTimer {
    /** Over a century, and short enough that the difference of two due times does not overflow. */
    private static final long LONGEST_DELAY_NANOS = Long.MAX_VALUE / 2;

    private final ThreadFactory factory;
    private final LongSupplier clock;
    private final Recovery recovery;

    @GuardedBy("this")
    private final List<TimerAlarm> alarms = new ArrayList<>();

    @GuardedBy("this")
    private final SortedSet<ScheduledTask> tasks = new TreeSet<>();

    /** Set for no later than the first of the tasks. A cancel leaves it so, which spares the next task a wake-up. */
    private final Alarm taskAlarm = newAlarm(this::runFirstTaskIfDue);

    @GuardedBy("this")
    private long tasksScheduled;

    @GuardedBy("this")
    private @Nullable Thread thread;

    @GuardedBy("this")
    private boolean closed;

    public TimerThread(ThreadFactory factory, LongSupplier clock, Recovery recovery) {
        this.factory = factory;
        this.clock = clock;
        this.recovery = recovery;
    }

    @Override
    public synchronized Alarm newAlarm(Runnable action) {
        TimerAlarm alarm = new TimerAlarm(action);
        alarms.add(alarm);
        return alarm;
    }

    /** Runs a task once after a delay, unless it is cancelled or the timer is closed before that. */
    @CanIgnoreReturnValue
    public synchronized Future<?> schedule(long delayNanos, Runnable task) {
        long leftNanos = Math.max(0, Math.min(delayNanos, LONGEST_DELAY_NANOS));
        ScheduledTask scheduled = new ScheduledTask(task, clock.getAsLong() + leftNanos, tasksScheduled++);
        if (taskAlarm.ringWithin(leftNanos)) {
            tasks.add(scheduled);
        }
        return scheduled;
    }

    private void runFirstTaskIfDue() {
        ScheduledTask first;
        synchronized (this) {
            if (tasks.isEmpty()) {
                return;
            }
            first = tasks.first();
            long leftNanos = first.dueNanos - clock.getAsLong();
            // If this one is due, so may the next be. Alarms that are older go in between.
            taskAlarm.ringWithin(leftNanos);
            if (leftNanos > 0) {
                return;
            }
            tasks.remove(first);
        }
        first.run();
    }

    public synchronized boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    /** Tells the thread to end, and returns it if there is one. */
    @CanIgnoreReturnValue
    public synchronized Optional<Thread> close() {
        closed = true;
        tasks.clear();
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
        TimerAlarm first = null;
        long leftNanos = Long.MAX_VALUE;
        synchronized (this) {
            if (closed) {
                return false;
            }
            long now = clock.getAsLong();
            for (int i = 0; i < alarms.size(); i++) {
                TimerAlarm alarm = alarms.get(i);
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

    private final class ScheduledTask extends FutureTask<@Nullable Void> implements Comparable<ScheduledTask> {
        private final long dueNanos;
        private final long number;

        ScheduledTask(Runnable task, long dueNanos, long number) {
            super(task, null);
            this.dueNanos = dueNanos;
            this.number = number;
        }

        @Override
        protected void setException(Throwable thrown) {
            Recovery.reportUncaught(thrown); // Nobody asks these futures for a result.
            super.setException(thrown);
        }

        @Override
        protected void done() {
            synchronized (TimerThread.this) {
                tasks.remove(this);
            }
        }

        @Override
        public int compareTo(ScheduledTask that) {
            return dueNanos != that.dueNanos
                    ? Long.signum(dueNanos - that.dueNanos)
                    : Long.compare(number, that.number);
        }
    }

    /** Its mutable fields are guarded by the timer's monitor. */
    private final class TimerAlarm implements Alarm {
        private final Runnable action;
        private boolean set;
        private long dueNanos;

        TimerAlarm(Runnable action) {
            this.action = action;
        }

        @Override
        public boolean ringWithin(long delayNanos) {
            synchronized (TimerThread.this) {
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
            synchronized (TimerThread.this) {
                set = false;
            }
        }

        void ring() {
            cancel();
            try {
                action.run();
            } catch (Throwable failure) {
                // Due at once, since the thread's loop pauses. Other alarms that are due are older, and go first.
                synchronized (TimerThread.this) {
                    set = true;
                    dueNanos = clock.getAsLong();
                }
                throw failure;
            }
        }
    }
}
