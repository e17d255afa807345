package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.metrics.internal.WindowSnapshots;
import java.util.concurrent.atomic.LongAdder;

/** What one caller, or all of them, have asked for and used. Adding takes no lock. */
public final class CallerTotals {
    private final LongAdder calls = new LongAdder();
    private final LongAdder cpuNanos = new LongAdder();
    private final LongAdder rejected = new LongAdder();
    private final WindowSnapshots<Sums> marks = new WindowSnapshots<>(Sums.NONE);

    /** The calls include those that were refused. */
    public record Sums(long calls, long cpuNanos, long rejected) {
        static final Sums NONE = new Sums(0, 0, 0);

        /** Stops at zero, since two sums are never taken at one instant. */
        Sums minus(Sums other) {
            return new Sums(
                    Math.max(0, calls - other.calls),
                    Math.max(0, cpuNanos - other.cpuNanos),
                    Math.max(0, rejected - other.rejected));
        }

        boolean isEmpty() {
            return equals(NONE);
        }
    }

    CallerTotals() {}

    void add(int moreCalls, long moreCpuNanos) {
        calls.add(moreCalls);
        cpuNanos.add(moreCpuNanos);
    }

    void countRejected() {
        rejected.increment();
    }

    long cpuNanos() {
        return cpuNanos.sum();
    }

    Sums sinceStart() {
        return new Sums(calls.sum(), cpuNanos.sum(), rejected.sum());
    }

    public Sums lastMinute() {
        Sums before = marks.oldest();
        return sinceStart().minus(before);
    }

    void mark() {
        marks.add(sinceStart());
    }
}
