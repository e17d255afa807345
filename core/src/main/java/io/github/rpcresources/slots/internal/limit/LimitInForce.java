package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * The numbers that the pool goes by. While the {@link Suspects} are limited, the slots of all other methods are added
 * on top of theirs, and those methods may use a reserve above the sum. Written under the {@link AdaptiveLimit}'s
 * monitor, and read without it.
 */
final class LimitInForce {
    private static final int MIN_RESERVE = 8;

    /** The slots of other methods are recounted this often, so that their coming and going takes none from suspects. */
    private static final long RECOUNT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Between decisions they may rise by this many standard deviations. A new flood must not raise the limit freely. */
    private static final double OTHERS_DEVIATIONS = 3;

    private volatile int limit;
    private volatile int reserve;
    private double maxOthers;
    private long nextRecountNanos;

    LimitInForce(int slots, long now) {
        this.nextRecountNanos = now;
        set(slots, 0);
    }

    int limit() {
        return limit;
    }

    /** Returns the slots in use up to which a bystander may start. */
    int reserve() {
        return reserve;
    }

    int criticalSlots() {
        return Math.max(MIN_RESERVE, limit);
    }

    void set(int slots, int inUse) {
        limit = slots;
        // Counted from the slots in use, so that it is there while a surplus drains.
        reserve = Math.max(slots, inUse) + Math.max(MIN_RESERVE, slots);
    }

    /** Gives the suspects their slots, beside others that hold some now and are expected to hold some. */
    void share(double suspects, int others, double expectedOthers, int inUse) {
        maxOthers = expectedOthers + MIN_RESERVE + OTHERS_DEVIATIONS * Math.sqrt(expectedOthers);
        set(sum(suspects, others), inUse);
    }

    boolean isRecountDue(long now) {
        return now - nextRecountNanos >= 0;
    }

    void recount(double suspects, int others, long now) {
        nextRecountNanos = now + RECOUNT_NANOS;
        limit = sum(suspects, others);
    }

    private int sum(double suspects, int others) {
        return (int) Math.max(1, Math.round(suspects + Math.min(Math.max(0, others), maxOthers)));
    }
}
