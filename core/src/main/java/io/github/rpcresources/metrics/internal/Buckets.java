package io.github.rpcresources.metrics.internal;

/**
 * The bucket layout that all histograms share: 0 to 64 exactly, then 32 buckets for each doubling.
 *
 * <p>A bucket includes its upper edge, as in Prometheus, so a count "at most N" is exact whenever N has no more than
 * six significant bits. That covers every depth edge. A bucket's middle is within 1.6% of any value in it.
 */
final class Buckets {
    static final long MAX_VALUE = 1L << 53;
    static final int ROW_BITS = 5;
    static final int ROW_LENGTH = 1 << ROW_BITS;
    static final int COUNT = indexOf(MAX_VALUE) + 1;
    static final int ROWS = (COUNT + ROW_LENGTH - 1) / ROW_LENGTH;

    private Buckets() {}

    /** Returns the bucket of a value from 0 to {@link #MAX_VALUE}. */
    static int indexOf(long value) {
        if (value <= 2 * ROW_LENGTH) {
            return (int) value;
        }
        int shift = 63 - ROW_BITS - Long.numberOfLeadingZeros(value - 1);
        return (shift << ROW_BITS) + (int) ((value - 1) >>> shift) + 1;
    }

    /** Returns how many buckets lie wholly at or below a value from 0 to {@link #MAX_VALUE}. */
    static int countUpTo(long value) {
        int index = indexOf(value);
        return upperEdge(index) == value ? index + 1 : index;
    }

    private static long upperEdge(int index) {
        if (index <= 2 * ROW_LENGTH) {
            return index;
        }
        int shift = ((index - 1) >>> ROW_BITS) - 1;
        return (long) (index - (shift << ROW_BITS)) << shift;
    }

    /** Returns the value that stands for all those in the bucket. */
    static double middle(int index) {
        return index == 0 ? 0 : (upperEdge(index - 1) + 1 + upperEdge(index)) / 2.0;
    }
}
