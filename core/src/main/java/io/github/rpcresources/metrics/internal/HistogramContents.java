package io.github.rpcresources.metrics.internal;

import io.github.rpcresources.metrics.Bucket;
import io.github.rpcresources.metrics.Distribution;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable copy of a histogram's contents. */
public final class HistogramContents {
    /** In the layout of {@link Buckets}. A row that nothing was recorded in may be missing. */
    private final long[] @Nullable [] rows;

    private final long count;
    private final int usedBuckets;
    private final double sum;
    private final long max;

    /** Takes the rows over. */
    HistogramContents(long[] @Nullable [] rows, double sum, long max) {
        this.rows = rows;
        this.sum = sum;
        this.max = max;
        long total = 0;
        int used = 0;
        for (long[] row : rows) {
            for (int i = 0; row != null && i < row.length; i++) {
                total += row[i];
                used += Long.signum(row[i]);
            }
        }
        this.count = total;
        this.usedBuckets = used;
    }

    public long count() {
        return count;
    }

    public double sum() {
        return sum;
    }

    /** Returns how many values were at most each of the ascending edges, leaving out a bucket that straddles it. */
    public long[] countsAtMost(long... edges) {
        long[] counts = new long[edges.length];
        long total = 0;
        int bucket = 0;
        for (int i = 0; i < edges.length; i++) {
            for (int end = Buckets.countUpTo(edges[i]); bucket < end; bucket++) {
                total += countAt(bucket);
            }
            counts[i] = total;
        }
        return counts;
    }

    /** Returns cumulative buckets with the given ascending edges. */
    public List<Bucket> buckets(long... edges) {
        long[] counts = countsAtMost(edges);
        return IntStream.range(0, edges.length)
                .mapToObj(i -> new Bucket(edges[i], counts[i]))
                .toList();
    }

    long countAt(int bucket) {
        long[] row = rows[bucket >>> Buckets.ROW_BITS];
        return row == null ? 0 : row[bucket & (Buckets.ROW_LENGTH - 1)];
    }

    /** Returns the buckets that hold something, in order. */
    int[] usedBuckets() {
        int[] used = new int[usedBuckets];
        for (int r = 0, found = 0; found < used.length; r++) {
            long[] row = rows[r];
            for (int i = 0; row != null && i < row.length; i++) {
                if (row[i] != 0) {
                    used[found++] = r * Buckets.ROW_LENGTH + i;
                }
            }
        }
        return used;
    }

    /** Summarises the values, each divided by {@code unit}. */
    Distribution summarise(double unit) {
        if (count == 0) {
            return Distribution.EMPTY;
        }
        // HdrHistogram ranks the used buckets by position, which it holds exactly, in an array no longer than needed.
        int[] used = usedBuckets();
        int last = used.length - 1;
        var ranks = new org.HdrHistogram.Histogram(Math.max(2, last), last < 256 ? 2 : 3);
        // The last goes first, since each new maximum costs a compare-and-set.
        ranks.recordValueWithCount(last, countAt(used[last]));
        for (int i = 0; i < last; i++) {
            ranks.recordValueWithCount(i, countAt(used[i]));
        }
        return new Distribution(
                count,
                sum / count / unit,
                valueOf(used[(int) ranks.getValueAtPercentile(50)]) / unit,
                valueOf(used[(int) ranks.getValueAtPercentile(90)]) / unit,
                valueOf(used[(int) ranks.getValueAtPercentile(99)]) / unit,
                valueOf(used[last]) / unit);
    }

    private double valueOf(int bucket) {
        return Math.min((double) max, Buckets.middle(bucket));
    }
}
