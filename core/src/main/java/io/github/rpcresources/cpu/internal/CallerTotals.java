package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.metrics.internal.WindowSnapshots;
import java.util.concurrent.atomic.LongAdder;

/** What one caller, or all of them, have asked for and used. Adding takes no lock. */
public final class CallerTotals {
    private final LongAdder calls = new LongAdder();
    private final LongAdder cpuNanos = new LongAdder();
    private final LongAdder rejected = new LongAdder();
    private final WindowSnapshots<Reading> marks = new WindowSnapshots<>(Reading.NONE);

    /** The calls include those that were refused. */
    public record Reading(long calls, long cpuNanos, long rejected) {
        static final Reading NONE = new Reading(0, 0, 0);

        /** Stops at zero, since two readings are never taken at one instant. */
        Reading minus(Reading other) {
            return new Reading(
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

    Reading sinceStart() {
        return new Reading(calls.sum(), cpuNanos.sum(), rejected.sum());
    }

    public Reading lastMinute() {
        Reading before = marks.oldest();
        return sinceStart().minus(before);
    }

    void mark() {
        marks.add(sinceStart());
    }
}
