package io.github.rpcresources.metrics.internal;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.spi.Exporter;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What a histogram's values are, and its bucket edges. The edges are fixed so that instances add up. */
public final class BucketLayout {
    /** From 0 to 8, then 12, 16, 24, 32 and so on to 4096. */
    public static final BucketLayout DEPTH = new BucketLayout(
            false,
            LongStream.concat(
                            LongStream.rangeClosed(0, 8),
                            LongStream.rangeClosed(2, 10).flatMap(shift -> LongStream.of(3L << shift, 4L << shift)))
                    .toArray());

    /** From 10 us to 10 s. */
    public static final BucketLayout CPU =
            nanos(10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000);

    /** No wait at all, then from 1 ms to 10 s. */
    public static final BucketLayout SLOT_WAIT =
            nanos(0, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000);

    /** The same in coarser steps, since there is one for each method. */
    public static final BucketLayout METHOD_WAIT = nanos(0, 1_000, 10_000, 100_000, 1_000_000);

    /** From 100 us to 1000 s, since a throttled group may be far behind. */
    public static final BucketLayout TASK_WAIT =
            nanos(100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000);

    /** Zero, then the powers of 4 up to 2^40: the unit of an app's values is not known. */
    static final BucketLayout ANY = new BucketLayout(
            false,
            LongStream.rangeClosed(-1, 20)
                    .map(power -> power < 0 ? 0 : 1L << (2 * power))
                    .toArray());

    private final boolean time;
    private final long[] edges;

    private BucketLayout(boolean time, long[] edges) {
        this.time = time;
        this.edges = edges;
    }

    private static BucketLayout nanos(long... edgesInMicros) {
        return new BucketLayout(
                true,
                Arrays.stream(edgesInMicros).map(TimeUnit.MICROSECONDS::toNanos).toArray());
    }

    /** Returns the edges in the unit in which values are recorded. */
    public long[] edges() {
        return edges.clone();
    }

    /** Returns the unit in which values are exported. Times are recorded in nanoseconds. */
    @Nullable
    String baseUnit() {
        return time ? "seconds" : null;
    }

    /** Returns a live view of the histogram, with these edges and in the base unit. */
    Exporter.Histogram viewOf(StripedHistogram recorded) {
        return new View(recorded, edges, time ? 1e9 : 1);
    }

    @SuppressWarnings("ArrayRecordComponent") // The layout's own array, which is never handed out.
    private record View(StripedHistogram recorded, long[] recordedEdges, double unit) implements Exporter.Histogram {

        @Override
        public double[] edges() {
            return Arrays.stream(recordedEdges).mapToDouble(edge -> edge / unit).toArray();
        }

        @Override
        public Exporter.Contents total() {
            HistogramContents contents = recorded.total();
            return new Exporter.Contents() {
                @Override
                public long count() {
                    return contents.count();
                }

                @Override
                public double sum() {
                    return contents.sum() / unit;
                }

                @Override
                public long[] countsAtMostEdges() {
                    return contents.countsAtMost(recordedEdges);
                }
            };
        }

        @Override
        public Distribution lastMinute() {
            return recorded.lastMinute(unit);
        }
    }
}
