package io.github.rpcresources.executor.internal;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What holds a task group back at one moment, and its totals since startup, as advice needs them.
 *
 * @param throttledNanosByReason for how long each reason has held the group back. Only one counts at a time
 * @param throttledBy what holds the group back now, if anything
 * @param throttledNowNanos for how long it has done so without a break
 * @param blockedNanos for how long none of the started tasks could be seen to go on
 */
public record GroupFigures(
        long rejected,
        long overruns,
        Map<ThrottleReason, Long> throttledNanosByReason,
        @Nullable ThrottleReason throttledBy,
        long throttledNowNanos,
        long blockedNanos) {

    /** Returns for how long any reason has held the group back. */
    public long throttledNanos() {
        return throttledNanosByReason.values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    public long throttledNanos(ThrottleReason reason) {
        return throttledNanosByReason.getOrDefault(reason, 0L);
    }

    /** Returns for how long the reason has held the group back without a break, which is 0 if it does not now. */
    public long throttledNowNanos(ThrottleReason reason) {
        return reason == throttledBy ? throttledNowNanos : 0;
    }

    /** Returns for how long the limit has kept tasks queued while none that holds its room could be seen to go on. */
    public long stuckNanos(ThrottleReason limit) {
        return Math.min(throttledNowNanos(limit), blockedNanos);
    }
}
