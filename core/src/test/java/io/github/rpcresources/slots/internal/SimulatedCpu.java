package io.github.rpcresources.slots.internal;

import io.github.rpcresources.testing.FakeTimer;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;

/** The cores of a {@link SimulatedServer}, which all runnable threads share equally. */
final class SimulatedCpu {
    private final int cores;
    private final FakeTimer timer;
    private final LongSupplier clock;

    /** What is being computed, by the value of {@link #nanosPerThread} at which it will be done. */
    private final PriorityQueue<Work> computing = new PriorityQueue<>(Comparator.comparingDouble(Work::doneAt));

    private double nanosPerThread;
    private double processNanos;
    private long settledAt;
    private long latestEvent;
    private int ownBusyThreads;
    private int foreignBusyThreads;

    private record Work(double doneAt, Runnable then) {}

    SimulatedCpu(int cores, FakeTimer timer, LongSupplier clock) {
        this.cores = cores;
        this.timer = timer;
        this.clock = clock;
        this.settledAt = clock.getAsLong();
    }

    void compute(long nanos, Runnable then) {
        settle();
        computing.add(new Work(nanosPerThread + (double) nanos, then));
        scheduleNextEnd();
    }

    void setBusyThreads(int own, int foreign) {
        settle();
        ownBusyThreads = own;
        foreignBusyThreads = foreign;
        scheduleNextEnd();
    }

    /** It moves in steps of 10 ms, as on Linux. */
    long processNanos() {
        settle();
        return (long) processNanos / 10_000_000 * 10_000_000;
    }

    private double speed() {
        return Math.min(1, (double) cores / Math.max(1, computing.size() + ownBusyThreads + foreignBusyThreads));
    }

    private void settle() {
        long now = clock.getAsLong();
        double progress = (double) (now - settledAt) * speed();
        nanosPerThread += progress;
        processNanos += progress * (computing.size() + ownBusyThreads);
        settledAt = now;
    }

    private void scheduleNextEnd() {
        long event = ++latestEvent;
        if (!computing.isEmpty()) {
            timer.after((long) Math.max(0, (computing.peek().doneAt - nanosPerThread) / speed()), () -> {
                if (event == latestEvent) {
                    settle();
                    Work done = computing.remove();
                    scheduleNextEnd();
                    done.then.run();
                }
            });
        }
    }
}
