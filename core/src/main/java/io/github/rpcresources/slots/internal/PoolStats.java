package io.github.rpcresources.slots.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.slots.RefusalReason;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** What a pool has counted since startup. */
final class PoolStats {
    private final AtomicLong foundFull = new AtomicLong();
    private final StripedHistogram depth;
    private final StripedHistogram waitNanos;
    private final AtomicLong waited = new AtomicLong();
    private final Map<RefusalReason, AtomicLong> rejected = new EnumMap<>(RefusalReason.class);
    private final RefusalLog log;

    PoolStats(String poolName, SlidingWindows windows) {
        this.depth = windows.histogram();
        this.waitNanos = windows.histogram();
        for (RefusalReason reason : RefusalReason.values()) {
            rejected.put(reason, new AtomicLong());
        }
        this.log = new RefusalLog(poolName);
    }

    StripedHistogram depth() {
        return depth;
    }

    StripedHistogram waitNanos() {
        return waitNanos;
    }

    void recordWithoutWait(int foundDepth) {
        depth.record(foundDepth);
        waitNanos.record(0);
    }

    void countFoundFull() {
        foundFull.incrementAndGet();
    }

    long foundFull() {
        return foundFull.get();
    }

    void countWaited() {
        waited.incrementAndGet();
    }

    void countRejected(RefusalReason reason) {
        requireNonNull(rejected.get(reason)).incrementAndGet();
        log.note(reason);
    }

    long waited() {
        return waited.get();
    }

    long rejected(RefusalReason reason) {
        return requireNonNull(rejected.get(reason)).get();
    }

    long rejected() {
        return rejected.values().stream().mapToLong(AtomicLong::get).sum();
    }

    Map<RefusalReason, Long> rejectedByReason() {
        Map<RefusalReason, Long> counts = new EnumMap<>(RefusalReason.class);
        rejected.forEach((reason, count) -> counts.put(reason, count.get()));
        return Collections.unmodifiableMap(counts);
    }

    void logRefusalsIfDue(long now) {
        log.writeIfDue(this::rejected, now);
    }
}
