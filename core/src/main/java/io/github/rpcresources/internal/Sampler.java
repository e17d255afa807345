package io.github.rpcresources.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.util.internal.DaemonThreads;
import io.github.rpcresources.util.internal.Recovery;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A thread that does the periodic jobs, with a gap between rounds. A job that throws holds up no other. */
final class Sampler {
    private final Recovery recovery = new Recovery(RpcResources.class, "The sampler failed a round, and goes on");
    private final long intervalNanos;
    private final List<Runnable> jobs;
    private final Thread thread;
    private volatile boolean closed;

    Sampler(Duration interval, List<Runnable> jobs) {
        BooleanSupplier round = this::waitAndRun;
        this.intervalNanos = interval.toNanos();
        this.jobs = List.copyOf(jobs);
        this.thread = new DaemonThreads("sampler").newThread(() -> recovery.repeat(round));
    }

    void start() {
        thread.start();
    }

    boolean isCurrentThread() {
        return thread.equals(Thread.currentThread());
    }

    private boolean waitAndRun() {
        // The gap varies by an eighth, or work that has the same period would be seen always or never.
        long gapNanos =
                intervalNanos - intervalNanos / 8 + ThreadLocalRandom.current().nextLong(intervalNanos / 4 + 1);
        long dueNanos = System.nanoTime() + gapNanos;
        for (long left = gapNanos; left > 0 && !closed; left = dueNanos - System.nanoTime()) {
            Thread.interrupted(); // Only closing ends the thread.
            LockSupport.parkNanos(this, left);
        }
        for (int i = 0; i < jobs.size() && !closed; i++) {
            try {
                jobs.get(i).run();
            } catch (Throwable failure) {
                recovery.note(failure);
            }
        }
        return !closed;
    }

    void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
