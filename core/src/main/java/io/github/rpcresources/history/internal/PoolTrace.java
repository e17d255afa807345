package io.github.rpcresources.history.internal;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.spi.HistoryPoint;
import java.nio.FloatBuffer;
import java.util.Objects;

/** One pool's figures, interval by interval. A point keeps them as a few floats, since there may be hundreds of pools. */
final class PoolTrace {
    static final int FLOATS = 6;

    private final DefaultSlotPool pool;
    private final StripedHistogram.Intervals depths;
    private final StripedHistogram.Intervals waits;
    private long waited;
    private long rejected;

    PoolTrace(DefaultSlotPool pool) {
        this.pool = pool;
        this.depths = pool.stats().depth().intervals();
        this.waits = pool.stats().waitNanos().intervals();
    }

    /** Ends an interval. For one thread. */
    void write(FloatBuffer out) {
        Distribution depth = depths.next();
        Double waitNanos = waits.next().p99();
        Integer limit = pool.limit();
        long waitedNow = pool.figures().waited();
        long rejectedNow = pool.figures().turnedAway();
        out.put(limit == null ? Float.NaN : (float) limit)
                .put((float) Math.max(Objects.requireNonNullElse(depth.p99(), 0.0), pool.inUse() + pool.waiting()))
                .put((float) depth.count())
                .put((float) (waitedNow - waited))
                .put(waitNanos == null ? Float.NaN : (float) (waitNanos / 1e3))
                .put((float) (rejectedNow - rejected));
        waited = waitedNow;
        rejected = rejectedNow;
    }

    HistoryPoint.Pool read(FloatBuffer in) {
        float limit = in.get();
        int depth = Math.round(in.get());
        long arrivals = (long) in.get();
        long waiters = (long) in.get();
        float waitMicros = in.get();
        return new HistoryPoint.Pool(
                pool.name(),
                Float.isNaN(limit) ? null : (int) limit,
                depth,
                arrivals,
                waiters,
                Float.isNaN(waitMicros) ? null : Math.rint(waitMicros),
                (long) in.get());
    }
}
