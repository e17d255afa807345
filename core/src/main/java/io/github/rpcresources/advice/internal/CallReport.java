package io.github.rpcresources.advice.internal;

import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.internal.TimeTotals;
import io.github.rpcresources.time.internal.Trend;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How one method, route or job has fared.
 *
 * @param usual null until there have been calls enough, and for a stream, whose length says nothing
 * @param slow null unless it has been much slower than usual for some seconds
 * @param queued null unless its calls have stood in a queue for some seconds
 */
public record CallReport(
        String name,
        OperationKind kind,
        TimeTotals minute,
        Trend.@Nullable Usual usual,
        Trend.@Nullable Spell slow,
        Trend.@Nullable Spell queued) {
    /** Below this, the queue is only threads waking up. */
    private static final long MIN_QUEUED_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    public static CallReport of(OperationStats row, long now) {
        TimeTotals minute = row.time().lastMinute();
        Trend trend = row.time().trend();
        return new CallReport(
                row.name(),
                row.kind(),
                minute,
                row.streams() ? null : trend.usual(),
                trend.slowSpell(minute, now),
                trend.queuedSpell(minute, now));
    }

    /** Returns whether over 1% of the last minute's calls missed their deadlines or ended in a server fault. */
    boolean fails() {
        return minute.faulted() * 100 > minute.closed();
    }

    static boolean queueingDominates(TimeTotals totals) {
        double share = totals.split().queueing();
        return share > 0.5 && share * totals.callNanos() >= (double) MIN_QUEUED_NANOS * Math.max(1, totals.closed());
    }
}
