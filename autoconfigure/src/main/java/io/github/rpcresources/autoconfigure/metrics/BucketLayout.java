package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.slots.internal.PoolStats;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** What a histogram's values are, and its bucket edges. The edges are fixed so that instances add up. */
final class BucketLayout {
    static final BucketLayout DEPTH = new BucketLayout(false, PoolStats.depthEdges());

    /** From 10 us to 10 s. */
    static final BucketLayout CPU =
            nanos(10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000);

    /** No wait at all, then from 1 ms to 10 s. */
    static final BucketLayout SLOT_WAIT =
            nanos(0, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000);

    /** The same in coarser steps, since there is one for each method. */
    static final BucketLayout METHOD_WAIT = nanos(0, 1_000, 10_000, 100_000, 1_000_000);

    /** From 100 us to 1000 s, since a throttled group may be far behind. */
    static final BucketLayout TASK_WAIT =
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

    /** Returns whether values are recorded in nanoseconds, to be exported in seconds. */
    boolean isTime() {
        return time;
    }

    long[] edges() {
        return edges.clone();
    }

    double toBaseUnit(double recorded) {
        return time ? recorded / 1e9 : recorded;
    }
}
