package io.github.rpcresources.streams.internal;

import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.streams.StreamsSnapshot;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The figures of one method's streams, on one side. What is unsent is as of the latest sweep. */
public final class MethodBacklogs {
    private static final long LOG_EVERY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final String name;
    private final String side;
    private final LongSupplier nanoClock;
    private final LongAdder endedByMemory = new LongAdder();
    private final LongAdder endedByStall = new LongAdder();
    private final LongAdder unmeasured = new LongAdder();
    private final AtomicLong loggedAtNanos;
    private volatile boolean measured;
    private volatile boolean pinsCarriers;
    private volatile @Nullable NotHeld notHeld;
    private volatile Unsent unsent = Unsent.NONE;

    record Unsent(long bytes, int stalledStreams, long stalledBytes) {
        static final Unsent NONE = new Unsent(0, 0, 0);

        static Unsent of(Backlog backlog) {
            long bytes = backlog.unsentBytes();
            return backlog.isStalled() ? new Unsent(bytes, 1, bytes) : new Unsent(bytes, 0, 0);
        }

        Unsent plus(Unsent other) {
            return new Unsent(
                    bytes + other.bytes, stalledStreams + other.stalledStreams, stalledBytes + other.stalledBytes);
        }
    }

    MethodBacklogs(String name, String side, LongSupplier nanoClock) {
        this.name = name;
        this.side = side;
        this.nanoClock = nanoClock;
        this.loggedAtNanos = new AtomicLong(nanoClock.getAsLong() - LOG_EVERY_NANOS);
    }

    /** Returns what tells the row of one method and side from all others. */
    public static String subjectOf(String side, String name) {
        return side + " " + name;
    }

    public String subject() {
        return subjectOf(side, name);
    }

    /** Says of each stream whether its transport shows what is unsent. */
    public void countStream(boolean isMeasured) {
        if (!isMeasured) {
            unmeasured.increment();
        } else if (!measured) {
            measured = true;
        }
    }

    /** Returns whether a virtual thread has been seen to keep its carrier while it was held. The same code sends on its other streams. */
    public boolean pinsCarriers() {
        return pinsCarriers;
    }

    void notePinsCarriers() {
        pinsCarriers = true;
    }

    void countEnded(StreamLimit limit, @Nullable NotHeld reason) {
        if (limit == StreamLimit.MEMORY_LIMIT) {
            notHeld = reason;
            endedByMemory.increment();
        } else {
            endedByStall.increment();
        }
        long now = nanoClock.getAsLong();
        long before = loggedAtNanos.get();
        if (now - before >= LOG_EVERY_NANOS && loggedAtNanos.compareAndSet(before, now)) {
            System.getLogger("io.github.rpcresources.streams")
                    .log(
                            Level.WARNING,
                            (side.equals(Backlogs.CLIENT) ? "An outgoing call of " : "A call of ") + name + " "
                                    + limit.describe()
                                    + (reason == null ? "" : ". Its sender was not held, since " + reason.describe())
                                    + ". More of these are counted, and not logged for a minute");
        }
    }

    void setUnsent(Unsent swept) {
        unsent = swept;
    }

    Unsent unsent() {
        return unsent;
    }

    /** Returns null if none of the method's streams could be measured. */
    public @Nullable Long unsentBytes() {
        return measured || unmeasured.sum() == 0 ? unsent.bytes : null;
    }

    public int stalledStreams() {
        return unsent.stalledStreams;
    }

    public long ended(StreamLimit limit) {
        return (limit == StreamLimit.MEMORY_LIMIT ? endedByMemory : endedByStall).sum();
    }

    long unmeasured() {
        return unmeasured.sum();
    }

    void declareServedMeters(Meters all) {
        Meters meters = all.ofMethod(name);
        meters.gauge(
                "method.unsent", Meters.BYTES, "Replies that clients have yet to read", () -> (double) unsent.bytes);
        meters.gauge("method.stalled", "Calls whose clients have stopped reading", this::stalledStreams);
    }

    StreamsSnapshot.Method snapshot() {
        Unsent now = unsent;
        NotHeld reason = notHeld;
        return new StreamsSnapshot.Method(
                name,
                side,
                now.bytes,
                now.stalledStreams,
                now.stalledBytes,
                endedByMemory.sum(),
                endedByStall.sum(),
                reason == null ? null : reason.describe());
    }
}
