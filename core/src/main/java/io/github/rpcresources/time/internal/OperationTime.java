package io.github.rpcresources.time.internal;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.metrics.internal.WindowSnapshots;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The durations, failures and time of one method, route or job. Any thread may use it, and writers share no lock. */
public final class OperationTime {
    private final StripedHistogram durationNanos;
    private final LongSupplier estimatedCpuNanos;
    private final Trend trend;
    private final WindowSnapshots<TimeTotals> marks = new WindowSnapshots<>(TimeTotals.NONE);

    private final LongAdder closed = new LongAdder();
    private final Counts<Failure> failures =
            new Counts<>(failure -> new Failure(BoundedRegistry.OTHER, failure.blame()));

    private final LongAdder callNanos = new LongAdder();
    private final LongAdder gcNanos = new LongAdder();
    private final LongAdder cpuNanos = new LongAdder();
    private final LongAdder executorNanos = new LongAdder();
    private final Counts<Cause> waitNanos = new Counts<>(Cause::unnamed);

    private final LongAdder samples = new LongAdder();
    private final Counts<Cause> sampledNanos = new Counts<>(Cause::unnamed);
    private final LongAdder besideOutgoingNanos = new LongAdder();

    /** {@code estimatedCpuNanos} gives the CPU of open calls that is known for the operation and for no one call, as on virtual threads. */
    public OperationTime(SlidingWindows windows, LongSupplier estimatedCpuNanos) {
        this.durationNanos = windows.histogram();
        this.estimatedCpuNanos = estimatedCpuNanos;
        this.trend = new Trend(durationNanos.intervals(), this::totals, closed::sum, callNanos::sum);
        windows.onSlice(this::mark);
    }

    private void mark() {
        TimeTotals now = totals();
        TimeTotals newest = marks.newest();
        marks.add(now.equals(newest) ? newest : now);
    }

    void countClosed(@Nullable Failure failure, int calls) {
        try {
            closed.add(calls);
            if (failure != null) {
                failures.add(failure, calls);
            }
        } catch (OutOfMemoryError noRoomForACounter) {
            // It goes uncounted. The call has yet to give its slot back.
        }
    }

    void countDuration(long nanos, boolean foundSlow) {
        durationNanos.record(nanos);
        if (!foundSlow) {
            trend.countClosed(nanos);
        }
    }

    void add(Measured more) {
        callNanos.add(more.callNanos());
        cpuNanos.add(more.cpuNanos());
        executorNanos.add(more.executorNanos());
        if (more.gcNanos() > 0) {
            gcNanos.add(more.gcNanos());
        }
    }

    void addWait(Cause cause, long nanos) {
        waitNanos.add(cause, nanos);
    }

    /**
     * Adds a look at a call that was in no measured wait, and that stands for this much of the calls' time.
     *
     * @param besideOutgoing whether it had an outgoing call open, and was busy with something else
     */
    public void addSample(Cause cause, long nanos, boolean besideOutgoing) {
        samples.increment();
        sampledNanos.add(cause, nanos);
        if (besideOutgoing) {
            besideOutgoingNanos.add(nanos);
        }
    }

    public StripedHistogram durationNanos() {
        return durationNanos;
    }

    public Trend trend() {
        return trend;
    }

    /** Returns how many calls have failed since startup, by status. */
    public Map<String, Long> failedByStatus() {
        Map<String, Long> byStatus = new TreeMap<>();
        failures.read().forEach((failure, calls) -> byStatus.merge(failure.status(), calls, Long::sum));
        byStatus.values().removeIf(calls -> calls == 0);
        return Collections.unmodifiableMap(byStatus);
    }

    public TimeTotals totals() {
        Map<Failure, Long> failed = failures.read(); // Read first, so that they are never more than the closed ones.
        return new TimeTotals(
                closed.sum(),
                failed,
                new Measured(
                        callNanos.sum(),
                        gcNanos.sum(),
                        cpuNanos.sum() + estimatedCpuNanos.getAsLong(),
                        executorNanos.sum()),
                waitNanos.read(),
                samples.sum(),
                sampledNanos.read(),
                besideOutgoingNanos.sum());
    }

    public TimeTotals lastMinute() {
        TimeTotals before = marks.oldest();
        return totals().minus(before);
    }
}
