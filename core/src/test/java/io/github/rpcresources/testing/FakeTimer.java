package io.github.rpcresources.testing;

import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import java.time.Duration;
import java.util.PriorityQueue;

/** A timer on fake clocks. Its tasks run on the thread that lets time pass. */
public final class FakeTimer implements AlarmTimer {
    private final FakeClocks clocks;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>();
    private long scheduled;
    private boolean shutDown;

    public FakeTimer(FakeClocks clocks) {
        this.clocks = clocks;
    }

    @Override
    public Alarm newAlarm(Runnable action) {
        return new FakeAlarm(action);
    }

    public synchronized void after(long delayNanos, Runnable command) {
        tasks.add(new Task(command, clocks.nanoTime() + delayNanos, scheduled++));
    }

    public synchronized void shutdown() {
        shutDown = true;
    }

    /** Lets time pass, and runs each task at its moment. */
    public void pass(Duration time) {
        long end = clocks.nanoTime() + time.toNanos();
        for (Task task = pollDueBy(end); task != null; task = pollDueBy(end)) {
            clocks.pass(Duration.ofNanos(Math.max(0, task.dueNanos - clocks.nanoTime())));
            task.command.run();
        }
        clocks.pass(Duration.ofNanos(end - clocks.nanoTime()));
    }

    public synchronized long pending() {
        return tasks.size();
    }

    private synchronized Task pollDueBy(long nanos) {
        return !tasks.isEmpty() && tasks.peek().dueNanos - nanos <= 0 ? tasks.poll() : null;
    }

    private final class FakeAlarm implements Alarm, Runnable {
        private final Runnable action;
        private Task pending;

        FakeAlarm(Runnable action) {
            this.action = action;
        }

        @Override
        public boolean ringWithin(long delayNanos) {
            synchronized (FakeTimer.this) {
                if (!shutDown && (pending == null || delayNanos < pending.dueNanos - clocks.nanoTime())) {
                    cancel();
                    pending = new Task(this, clocks.nanoTime() + delayNanos, scheduled++);
                    tasks.add(pending);
                }
                return !shutDown;
            }
        }

        @Override
        public void cancel() {
            synchronized (FakeTimer.this) {
                tasks.remove(pending);
                pending = null;
            }
        }

        @Override
        public void run() {
            cancel();
            action.run();
        }
    }

    private record Task(Runnable command, long dueNanos, long number) implements Comparable<Task> {
        @Override
        public int compareTo(Task that) {
            return dueNanos != that.dueNanos
                    ? Long.signum(dueNanos - that.dueNanos)
                    : Long.compare(number, that.number);
        }
    }
}
