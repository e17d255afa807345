package io.github.rpcresources.slots.internal;

import io.github.rpcresources.metrics.internal.HistogramContents;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The side of a pool that meters, advice and the endpoint read. Reading changes nothing, and holds up no ticket. */
public abstract sealed class PoolFigures permits DefaultSlotPool {
    final Occupancy occupancy = new Occupancy();
    final DryRun dryRun = new DryRun();
    final PoolStats stats;

    private final String name;

    PoolFigures(String name, SlidingWindows windows) {
        this.name = name;
        this.stats = new PoolStats(name, windows);
    }

    abstract PoolRegime regime();

    public PoolSettings settings() {
        return regime().settings();
    }

    public String name() {
        return name;
    }

    public boolean isAdaptive() {
        return settings().adaptive();
    }

    public boolean enforces() {
        return settings().enforce();
    }

    /** Returns the limit now, or null if there is none. */
    public @Nullable Integer limit() {
        return regime().slotsIfLimited();
    }

    /** Returns why an adaptive limit is what it is, in words, or null for any other. */
    public @Nullable String limitReason() {
        return regime().limit().reason();
    }

    public int inUse() {
        return occupancy.inUse();
    }

    public int waiting() {
        return occupancy.waiting();
    }

    /** Returns whether callers wait for the pool itself, and not just under their method's limit. */
    public boolean isBackedUp() {
        return occupancy.waiting() > 0 && occupancy.inUse() >= regime().slots();
    }

    /** Returns the arrivals since startup. This adds up the depth histogram, to spare each acquire a counter. */
    public long arrivals() {
        return stats.depth().total().count();
    }

    public long waited() {
        return stats.waited();
    }

    public long rejected() {
        return stats.rejected();
    }

    public long rejected(RefusalReason reason) {
        return stats.rejected(reason);
    }

    /** Returns the refusals less those of {@code tryAcquire}, whose callers expect them. */
    public long turnedAway() {
        return Stream.of(RefusalReason.values())
                .filter(reason -> reason != RefusalReason.NO_FREE_SLOT)
                .mapToLong(stats::rejected)
                .sum();
    }

    /** Returns the arrivals that found every slot taken under a limit that may refuse, while limits are enforced. */
    public long foundFull() {
        return stats.foundFull();
    }

    public long wouldWait() {
        return dryRun.wouldWait();
    }

    public long wouldReject() {
        return dryRun.wouldReject();
    }

    public StripedHistogram depth() {
        return stats.depth();
    }

    public StripedHistogram waitNanos() {
        return stats.waitNanos();
    }

    /** Returns the fixed edges of the depth buckets: 0 to 8, then 12, 16, 24, 32 and so on to 4096. */
    public static long[] depthEdges() {
        return LongStream.concat(
                        LongStream.rangeClosed(0, 8),
                        LongStream.rangeClosed(2, 10).flatMap(shift -> LongStream.of(3L << shift, 4L << shift)))
                .toArray();
    }

    public SlotPoolSnapshot snapshot() {
        PoolRegime regime = regime();
        boolean enforce = regime.settings().enforce();
        // Arrivals are read last, so that no share of them comes out above 1.
        Map<RefusalReason, Long> byReason = stats.rejectedByReason();
        long waited = waited();
        Long wouldWait = enforce ? null : wouldWait();
        Long wouldReject = enforce ? null : wouldReject();
        HistogramContents depths = depth().total();
        return new SlotPoolSnapshot(
                name,
                regime.settings().mode(),
                regime.slotsIfLimited(),
                inUse(),
                waiting(),
                depths.count(),
                waited,
                byReason.values().stream().mapToLong(Long::longValue).sum(),
                byReason,
                wouldWait,
                wouldReject,
                depth().lastMinute(),
                depths.buckets(depthEdges()),
                waitNanos().lastMinuteMicros(),
                regime.limit().reason());
    }
}
