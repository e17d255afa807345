package io.github.rpcresources.streams.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Keeps the cost of all backlogs within the limit, and says how far a sender may get ahead under it.
 *
 * <p>Each look at a backlog brings its part of one total up to date. The other parts may be stale, so the total only says when to
 * count afresh, and streams are ended on a fresh count alone. Senders check now and then, and a stream takes a moment to end. So
 * the last eighth of the limit is <em>headroom</em>, and streams are ended when the total gets into that.
 *
 * <p>Any thread may use it. The monitor is held for a count, and each backlog's is taken inside it.
 */
public final class MemoryLimit {
    /** A stream that has less unsent is ready, by the default of grpc-java. */
    private static final long LEAST_WINDOW_BYTES = 32 << 10;

    private static final long MOST_WINDOW_BYTES = 512 << 10;

    /** A window is this part of what is left of half the limit, so all of them together stay within that half. */
    private static final int WINDOW_PARTS = 16;

    private static final long MOST_STEP_BYTES = 32 << 10;
    private static final long FREEING_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Collection<Backlog> backlogs;
    private final LongSupplier nanoClock;
    private final AtomicLong total = new AtomicLong();
    private volatile long limitBytes;

    /** The total that the last count found, while it stays in the headroom. Counting again for every write would be slow. */
    private volatile long counted;

    private volatile long endedAtNanos;

    /** A backlog's figures, read once so that they hold still while they are sorted. */
    private record Row(Backlog backlog, boolean stalled, long cost) {}

    MemoryLimit(Collection<Backlog> backlogs, LongSupplier nanoClock) {
        this.backlogs = backlogs;
        this.nanoClock = nanoClock;
        this.endedAtNanos = nanoClock.getAsLong() - FREEING_NANOS;
    }

    void setBytes(long bytes) {
        limitBytes = bytes;
    }

    long bytes() {
        return limitBytes;
    }

    private long headroom() {
        return limitBytes / 8;
    }

    void add(long cost) {
        if (cost != 0) {
            total.addAndGet(cost);
        }
    }

    /** Returns the cost at which a sender is ahead of its reader. A large one spares wake-ups, while memory is plentiful. */
    public long windowBytes() {
        return Math.max(LEAST_WINDOW_BYTES, Math.min(MOST_WINDOW_BYTES, (limitBytes / 2 - total.get()) / WINDOW_PARTS));
    }

    /** Returns how much a sender may write before it looks again. All of them together stay well within the headroom. */
    public long stepBytes() {
        return Math.min(MOST_STEP_BYTES, headroom() / 4 / Math.max(1, backlogs.size()));
    }

    /** Ends streams if that is due. Call it under no lock. */
    public void enforce() {
        long now = total.get();
        if (now <= limitBytes - headroom()) {
            if (counted != 0) {
                counted = 0;
            }
        } else if (Math.abs(now - counted) > headroom() / 16) {
            pickStreamsToEnd().forEach(backlog -> backlog.end(StreamLimit.MEMORY_LIMIT));
        }
    }

    /** Stalled streams go first, and then the largest. */
    private synchronized List<Backlog> pickStreamsToEnd() {
        List<Row> rows = new ArrayList<>();
        for (Backlog backlog : backlogs) {
            backlog.look();
            if (backlog.countedCost() > 0 && !backlog.isEnding()) {
                rows.add(new Row(backlog, backlog.isStalled(), backlog.countedCost()));
            }
        }
        counted = total.get();
        long excess = rows.stream().mapToLong(Row::cost).sum() - (limitBytes - headroom());
        rows.sort(
                Comparator.comparing(Row::stalled).thenComparingLong(Row::cost).reversed());
        List<Backlog> picked = new ArrayList<>();
        for (int i = 0; excess > 0; i++) {
            Row row = rows.get(i);
            excess -= row.cost;
            row.backlog.noteEnding();
            picked.add(row.backlog);
            endedAtNanos = nanoClock.getAsLong();
        }
        return picked;
    }

    /** Returns whether the headroom is running out while streams that were just ended still have their memory. */
    public boolean awaitsFreeing() {
        return total.get() > limitBytes - headroom() / 2 && nanoClock.getAsLong() - endedAtNanos < FREEING_NANOS;
    }
}
