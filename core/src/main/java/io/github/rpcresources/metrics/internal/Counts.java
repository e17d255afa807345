package io.github.rpcresources.metrics.internal;

import io.github.rpcresources.metrics.Bucket;
import io.github.rpcresources.metrics.Distribution;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An immutable copy of a histogram's contents. Only buckets that hold something take up room. */
public final class Counts {

    private static final int COUNT_BITS = 52;
    private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;

    /** One entry per used bucket, in order: its index above its count. */
    private final long[] entries;

    private final long count;
    private final double sum;
    private final long max;

    private Counts(long[] entries, double sum, long max) {
        this.entries = entries;
        this.sum = sum;
        this.max = max;
        long total = 0;
        for (long entry : entries) {
            total += entry & COUNT_MASK;
        }
        this.count = total;
    }

    /** Copies counts that are laid out in rows of {@link Buckets#ROW_LENGTH}. */
    static Counts of(long[] @Nullable [] rows, double sum, long max) {
        long[] entries =
                new long[(int) Arrays.stream(rows).filter(Objects::nonNull).count() * Buckets.ROW_LENGTH];
        int used = 0;
        for (int r = 0; r < rows.length; r++) {
            long[] row = rows[r];
            for (int i = 0; row != null && i < row.length; i++) {
                if (row[i] != 0) {
                    entries[used++] = ((long) (r * Buckets.ROW_LENGTH + i) << COUNT_BITS) | row[i];
                }
            }
        }
        return new Counts(Arrays.copyOf(entries, used), sum, max);
    }

    public long count() {
        return count;
    }

    public double sum() {
        return sum;
    }

    /** Returns how many values were at most {@code edge}, leaving out a bucket that straddles it. */
    public long countAtMost(long edge) {
        long total = 0;
        for (long entry : entries) {
            if (Buckets.upperEdge(indexOf(entry)) > edge) {
                break;
            }
            total += entry & COUNT_MASK;
        }
        return total;
    }

    /** Returns cumulative buckets with the given ascending edges. */
    public List<Bucket> buckets(long... edges) {
        return Arrays.stream(edges)
                .mapToObj(le -> new Bucket(le, countAtMost(le)))
                .toList();
    }

    int usedBuckets() {
        return entries.length;
    }

    int bucketAt(int position) {
        return indexOf(entries[position]);
    }

    long countAt(int position) {
        return entries[position] & COUNT_MASK;
    }

    /** Summarises the values, each divided by {@code unit}. */
    public Distribution summarise(double unit) {
        if (count == 0) {
            return Distribution.EMPTY;
        }
        // HdrHistogram ranks the used buckets by position, which it holds exactly and in little room.
        var ranks = new org.HdrHistogram.Histogram(Math.max(2, entries.length), entries.length <= 256 ? 2 : 3);
        for (int i = 0; i < entries.length; i++) {
            ranks.recordValueWithCount(i, countAt(i));
        }
        return new Distribution(
                count,
                sum / count / unit,
                valueAt(ranks.getValueAtPercentile(50)) / unit,
                valueAt(ranks.getValueAtPercentile(90)) / unit,
                valueAt(ranks.getValueAtPercentile(99)) / unit,
                valueAt(entries.length - 1L) / unit);
    }

    private double valueAt(long position) {
        return Math.min((double) max, Buckets.middle(bucketAt((int) position)));
    }

    private static int indexOf(long entry) {
        return (int) (entry >>> COUNT_BITS);
    }
}
