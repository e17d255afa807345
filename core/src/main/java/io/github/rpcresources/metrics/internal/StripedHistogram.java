package io.github.rpcresources.metrics.internal;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A histogram in {@link StripedCells}. Writers only ever add, so reading resets nothing; the last minute is the difference
 * between the totals now and a copy that {@link SlidingWindows} took about a minute ago.
 */
public final class StripedHistogram implements Histogram {
    private static final double NANOS_PER_MICRO = 1e3;

    private final StripedCells<Cell> stripes = new StripedCells<>(Cell::new);
    private final WindowSnapshots<PackedCounts> marks = new WindowSnapshots<>(PackedCounts.NONE);

    StripedHistogram() {}

    @Override
    public void record(long value) {
        try {
            add(value);
        } catch (OutOfMemoryError noRoomForARowOrCell) {
            // The value goes uncounted. Callers record halfway through taking a slot or a task, and must get to the
            // end.
        }
    }

    private void add(long value) {
        long bounded = Math.min(Math.max(value, 0), Buckets.MAX_VALUE);
        int index = Buckets.indexOf(bounded);
        Cell cell = stripes.claim();
        try {
            cell.row(index >>> Buckets.ROW_BITS)[index & (Buckets.ROW_LENGTH - 1)]++;
            cell.sum += (double) bounded;
            cell.max = Math.max(cell.max, bounded);
        } finally {
            cell.release();
        }
    }

    /** Returns everything recorded since startup. */
    public HistogramContents total() {
        return since(PackedCounts.NONE);
    }

    private HistogramContents since(PackedCounts before) {
        Cell all = new Cell();
        stripes.forEach(all::add);
        double sumBefore = before.subtractFrom(all.rows);
        return new HistogramContents(all.rows, all.sum - sumBefore, all.max);
    }

    @Override
    public Distribution lastMinute() {
        return lastMinute(1);
    }

    /** Returns the last minute of a histogram of nanoseconds, in microseconds. */
    public Distribution lastMinuteMicros() {
        return lastMinute(NANOS_PER_MICRO);
    }

    /** Returns the last minute, with each value divided by {@code unit}. */
    Distribution lastMinute(double unit) {
        return since(marks.oldest()).summarise(unit);
    }

    /** Returns a reader for one thread, which starts now. */
    public Intervals intervals() {
        return new Intervals();
    }

    /** Reads what was recorded from one reading to the next. */
    public final class Intervals {
        private PackedCounts before = PackedCounts.of(total());

        private Intervals() {}

        public Distribution next() {
            Cell all = new Cell();
            stripes.forEach(all::add);
            PackedCounts now = PackedCounts.of(new HistogramContents(all.rows, all.sum, all.max));
            double sumBefore = before.subtractFrom(all.rows);
            before = now;
            return new HistogramContents(all.rows, all.sum - sumBefore, all.max).summarise(1);
        }
    }

    void mark() {
        HistogramContents now = total();
        PackedCounts newest = marks.newest();
        marks.add(now.count() == newest.count() ? newest : PackedCounts.of(now));
    }

    /** Rows are made at first use, since most series span only a few doublings. */
    private static final class Cell extends StripedCells.Cell {
        final long[] @Nullable [] rows = new long[Buckets.ROWS][];
        double sum;
        long max;

        @SuppressWarnings("unused") // Keeps the fields above off the cache line of the next object.
        private long q1, q2, q3, q4, q5, q6, q7;

        long[] row(int number) {
            long[] row = rows[number];
            if (row == null) {
                row = new long[Buckets.ROW_LENGTH];
                rows[number] = row;
            }
            return row;
        }

        void add(Cell other) {
            sum += other.sum;
            max = Math.max(max, other.max);
            for (int r = 0; r < rows.length; r++) {
                long[] from = other.rows[r];
                long[] to = rows[r];
                if (from != null && to == null) {
                    rows[r] = from.clone();
                } else if (from != null) {
                    for (int i = 0; i < from.length; i++) {
                        to[i] += from[i];
                    }
                }
            }
        }
    }
}
