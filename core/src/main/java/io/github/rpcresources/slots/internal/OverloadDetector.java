package io.github.rpcresources.slots.internal;

import org.jspecify.annotations.Nullable;

/**
 * Tells sustained overload of one {@link WaitLine} from a burst. Guarded by the {@link QueueController}.
 *
 * <p>As in CoDel, the sign is a queue that stands: its oldest waiter has been stale throughout. But a large burst
 * stands too, and so does the queue behind a handler that is stuck for a moment. So the line must also have been
 * offered more than it was served, for two intervals running in which the pool was handing out slots.
 *
 * <p>Shedding keeps the queue short, so waits cannot show when overload is over. It ends after an interval in which
 * little was shed, or in which hardly a call found the slots taken: shedding for requests that never come proves nothing.
 */
final class OverloadDetector {
    /** Fewer arrivals than this say nothing about a trend, so an interval lasts until it has seen them. */
    private static final int MIN_ARRIVALS = 16;

    private static final int GROWING_INTERVALS = 2;

    /** Overload lasts while more than one waiter is shed for every this many served. */
    private static final int SERVED_PER_SHED = 4;

    private static final int MIN_OFFERED_WHILE_SHEDDING = 4;

    private boolean on;
    private boolean standing;
    private int growingIntervals;
    private long sheddingIntervalNanos;

    private long startNanos;
    private long poolGrantsAtStart;
    private long offered;
    private long served;
    private long shed;
    private int expected;

    boolean isOn() {
        return on;
    }

    /**
     * Returns the calls that were not shed as they began, and whose requests are still on their way. Each interval
     * counts afresh, so slow or stalled requests keep nobody out for long.
     */
    int expected() {
        return expected;
    }

    void countExpected() {
        expected++;
    }

    void countArrived() {
        expected = Math.max(0, expected - 1);
    }

    void countOffered() {
        offered++;
    }

    void countServed() {
        served++;
    }

    void countShed() {
        shed++;
    }

    /** Brings the verdict up to date, given the line's oldest waiter and the pool's grants to waiters so far.
     * While the line may not be shed its growth is still followed, so that shedding can start as soon as it may. */
    void review(@Nullable Waiter oldest, long poolGrants, long intervalNanos, boolean mayShed, long now) {
        on &= mayShed;
        long elapsed = now - startNanos;
        if (on) {
            if (elapsed >= sheddingIntervalNanos) {
                boolean wentQuiet = elapsed >= 2 * sheddingIntervalNanos;
                on = !wentQuiet && offered >= MIN_OFFERED_WHILE_SHEDDING && shed * SERVED_PER_SHED > served;
                startInterval(poolGrants, now);
            }
        } else if (oldest == null || !oldest.isStale(now)) {
            standing = false;
        } else if (!standing) {
            standing = true;
            growingIntervals = 0;
            startInterval(poolGrants, now);
        } else if (elapsed >= intervalNanos && offered >= MIN_ARRIVALS && poolGrants > poolGrantsAtStart) {
            growingIntervals = offered > served ? growingIntervals + 1 : 0;
            startInterval(poolGrants, now);
        }
        if (oldest != null && standing && mayShed && growingIntervals >= GROWING_INTERVALS) {
            on = true;
            standing = false;
            sheddingIntervalNanos = Math.max(intervalNanos, 4 * oldest.patienceNanos());
            startInterval(poolGrants, now);
        }
    }

    private void startInterval(long poolGrants, long now) {
        startNanos = now;
        poolGrantsAtStart = poolGrants;
        offered = 0;
        served = 0;
        shed = 0;
        expected = 0;
    }
}
