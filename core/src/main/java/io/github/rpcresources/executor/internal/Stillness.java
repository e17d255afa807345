package io.github.rpcresources.executor.internal;

import java.util.concurrent.TimeUnit;

/** For how long a task's thread has used next to no CPU. Guarded by the executor's lock. */
final class Stillness {
    private static final long MIN_WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(30);

    /** A thread is still if it uses less than one part in this many of a core. */
    private static final int STILL_RATIO = 50;

    /** The same for one that is found asleep. A loop of short sleeps spends this much on waking. */
    private static final int ASLEEP_RATIO = 4;

    private long windowStartNanos;
    private long cpuAtWindowStart;
    private long stillNanos;

    /** A negative reading of the thread's CPU clock is an unknown one. */
    Stillness(long cpuNanos, long now) {
        this.cpuAtWindowStart = cpuNanos;
        this.windowStartNanos = now;
    }

    boolean wantsAReading(long now) {
        return now - windowStartNanos >= MIN_WINDOW_NANOS;
    }

    /** A thread that only lacks a core is not still, however little it gets: another thread would not help. */
    void note(long cpuNanos, Worker worker, long now) {
        long elapsed = now - windowStartNanos;
        int ratio = worker.isParked() ? ASLEEP_RATIO : STILL_RATIO;
        boolean usedLittle = cpuNanos < 0 || cpuNanos - cpuAtWindowStart < elapsed / ratio;
        stillNanos = usedLittle && !worker.wantsACore() ? stillNanos + elapsed : 0;
        windowStartNanos = now;
        cpuAtWindowStart = cpuNanos;
    }

    long nanos() {
        return stillNanos;
    }
}
