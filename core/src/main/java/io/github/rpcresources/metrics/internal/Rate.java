package io.github.rpcresources.metrics.internal;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** How fast a running total grew over the last minute. */
public final class Rate {
    /** A shorter span would turn one burst into an absurd rate. */
    private static final long MIN_SPAN_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LongSupplier total;
    private final LongSupplier nanoClock;
    private final WindowSnapshots<Mark> marks;

    /** The total is taken to have stood still through the slices that began before this did, so a new one is not overrated. */
    Rate(LongSupplier total, LongSupplier nanoClock, List<Long> sliceStartsNanos) {
        this.total = total;
        this.nanoClock = nanoClock;
        long first = total.getAsLong();
        this.marks = new WindowSnapshots<>(new Mark(sliceStartsNanos.get(0), first));
        sliceStartsNanos.stream().skip(1).forEach(atNanos -> marks.add(new Mark(atNanos, first)));
    }

    /** Returns the growth per nanosecond. For a total of CPU nanoseconds, that is cores. */
    public double perNano() {
        Mark before = marks.oldest();
        Mark now = read();
        return (double) (now.total - before.total) / Math.max(MIN_SPAN_NANOS, now.atNanos - before.atNanos);
    }

    /** Returns by how much the total grew. */
    public long growth() {
        long before = marks.oldest().total;
        return total.getAsLong() - before;
    }

    void mark() {
        marks.add(read());
    }

    private Mark read() {
        return new Mark(nanoClock.getAsLong(), total.getAsLong());
    }

    private record Mark(long atNanos, long total) {}
}
