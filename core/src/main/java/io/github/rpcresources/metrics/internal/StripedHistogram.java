package io.github.rpcresources.metrics.internal;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.Histogram;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A histogram whose counts are spread over cells, so that writers need only plain stores and never wait for each other.
 *
 * <p>One compare-and-set claims a cell. A writer that finds its cell busy moves to another for good, so threads that
 * run side by side soon settle on different cells. Cells are made only when writers collide, and belong to no thread:
 * memory follows the number of cores, however many threads come and go.
 *
 * <p>Writers only ever add, so reading resets nothing. The last minute is the difference between the totals now and a
 * copy that {@link SlidingWindows} took about a minute ago.
 */
public final class StripedHistogram implements Histogram {
    private static final double NANOS_PER_MICRO = 1e3;
    private static final int MAX_CELLS =
            Math.min(64, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4);

    /** Where each thread looks first, by thread id. Races and shared entries cost speed only. */
    private static final int[] PROBES = new int[1024];

    private final WindowSnapshots<PackedCounts> marks = new WindowSnapshots<>(PackedCounts.NONE);
    private volatile Cell[] cells = {new Cell()};

    StripedHistogram() {}

    @Override
    public void record(long value) {
        try {
            add(value);
        } catch (OutOfMemoryError noRoomForARowOrCell) {
            // The value goes uncounted. Callers record halfway through taking a slot or a task, and must finish.
        }
    }

    private void add(long value) {
        long bounded = Math.min(Math.max(value, 0), Buckets.MAX_VALUE);
        int index = Buckets.indexOf(bounded);
        Cell cell = claim();
        try {
            cell.row(index >>> Buckets.ROW_BITS)[index & (Buckets.ROW_LENGTH - 1)]++;
            cell.sum += (double) bounded;
            cell.max = Math.max(cell.max, bounded);
        } finally {
            cell.release();
        }
    }

    /** Returns a cell that is the caller's alone until it releases it. */
    private Cell claim() {
        int thread = (int) Thread.currentThread().getId() & (PROBES.length - 1);
        Cell[] current = cells;
        Cell cell = current[PROBES[thread] & (current.length - 1)];
        return cell.tryClaim() ? cell : claimAnother(thread);
    }

    private Cell claimAnother(int thread) {
        for (int attempt = 1; ; attempt++) {
            Cell[] current = cells;
            if (attempt >= current.length) {
                growOrYield(current);
                current = cells;
            }
            Cell cell = current[++PROBES[thread] & (current.length - 1)];
            if (cell.tryClaim()) {
                return cell;
            }
        }
    }

    private void growOrYield(Cell[] current) {
        if (current.length == MAX_CELLS) {
            letHolderRun();
        } else {
            grow(current);
        }
    }

    private synchronized void grow(Cell[] current) {
        if (cells == current) {
            Cell[] grown = Arrays.copyOf(current, current.length * 2);
            for (int i = current.length; i < grown.length; i++) {
                grown[i] = new Cell();
            }
            cells = grown;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // A claim lasts nanoseconds, unless its holder has lost its core.
    private static void letHolderRun() {
        Thread.yield();
    }

    /** Claims each cell in turn, so that it sees whole writes only. */
    private Cell sumOfCells() {
        Cell all = new Cell();
        for (Cell cell : cells) {
            while (!cell.tryClaim()) {
                letHolderRun();
            }
            try {
                all.add(cell);
            } finally {
                cell.release();
            }
        }
        return all;
    }

    /** Returns everything recorded since startup. */
    public HistogramContents total() {
        return since(PackedCounts.NONE);
    }

    private HistogramContents since(PackedCounts before) {
        Cell all = sumOfCells();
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
        return contentsOfLastMinute().summarise(unit);
    }

    public HistogramContents contentsOfLastMinute() {
        return since(marks.oldest());
    }

    /** Returns a reader for one thread, whose first reading is of all that there is. */
    public Intervals intervals() {
        return new Intervals();
    }

    /** Reads what was recorded from one reading to the next. */
    public final class Intervals {
        private PackedCounts before = PackedCounts.NONE;

        private Intervals() {}

        public Distribution next() {
            Cell all = sumOfCells();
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

    /** Keeps a cell off the cache line of whatever lies before it, which after a collection is often its neighbour. */
    @SuppressWarnings("unused")
    private abstract static class Padding {
        private int p0;
        private long p1, p2, p3, p4, p5, p6, p7;
    }

    /** Counts that one thread at a time may touch. Rows are made at first use, since most series span only a few doublings. */
    private static final class Cell extends Padding {
        private static final AtomicLongFieldUpdater<Cell> CLAIMED =
                AtomicLongFieldUpdater.newUpdater(Cell.class, "claimed");

        /** A long, since the JVM would put a shorter field after the padding below. */
        private volatile long claimed;

        final long[] @Nullable [] rows = new long[Buckets.ROWS][];
        double sum;
        long max;

        @SuppressWarnings("unused") // Keeps the fields above off the cache line of the next object.
        private long q1, q2, q3, q4, q5, q6, q7;

        boolean tryClaim() {
            return claimed == 0 && CLAIMED.compareAndSet(this, 0, 1);
        }

        /** Gives the cell back, and publishes what was written to it. */
        void release() {
            CLAIMED.lazySet(this, 0);
        }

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
