package io.github.rpcresources.slots.internal;

import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import java.util.PriorityQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** A timer on fake clocks. Its tasks run on the thread that lets time pass. */
final class FakeTimer extends ScheduledThreadPoolExecutor {
    private final FakeClocks clocks;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>();
    private long scheduled;

    FakeTimer(FakeClocks clocks) {
        super(0, (ThreadFactory) Thread::new);
        this.clocks = clocks;
    }

    @Override
    public synchronized ScheduledFuture<?> schedule(Runnable command, long delay, TimeUnit unit) {
        if (isShutdown()) {
            throw new RejectedExecutionException();
        }
        Task task = new Task(command, clocks.nanoTime() + unit.toNanos(delay), scheduled++);
        tasks.add(task);
        return task;
    }

    void after(long delayNanos, Runnable command) {
        var unused = schedule(command, delayNanos, TimeUnit.NANOSECONDS);
    }

    /** Lets time pass, and runs each task at its moment. */
    void pass(Duration time) {
        long end = clocks.nanoTime() + time.toNanos();
        for (Task task = pollDueBy(end); task != null; task = pollDueBy(end)) {
            clocks.pass(Duration.ofNanos(Math.max(0, task.getDelay(TimeUnit.NANOSECONDS))));
            if (!task.isCancelled()) {
                task.command.run();
            }
        }
        clocks.pass(Duration.ofNanos(end - clocks.nanoTime()));
    }

    synchronized long pending() {
        return tasks.stream().filter(task -> !task.isCancelled()).count();
    }

    private synchronized Task pollDueBy(long nanos) {
        return !tasks.isEmpty() && tasks.peek().dueNanos - nanos <= 0 ? tasks.poll() : null;
    }

    private final class Task extends FutureTask<Void> implements ScheduledFuture<Void> {
        final Runnable command;
        final long dueNanos;
        final long number;

        Task(Runnable command, long dueNanos, long number) {
            super(command, null);
            this.command = command;
            this.dueNanos = dueNanos;
            this.number = number;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(dueNanos - clocks.nanoTime(), TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            Task that = (Task) other;
            return dueNanos != that.dueNanos
                    ? Long.signum(dueNanos - that.dueNanos)
                    : Long.compare(number, that.number);
        }
    }
}
