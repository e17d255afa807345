package io.github.rpcresources.advice.internal;

import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.slots.RefusalCount;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.TimeTotals;
import io.github.rpcresources.time.internal.Trend;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How one method, route or job has fared.
 *
 * @param traffic whether clients make its calls for the app's sake
 * @param queues whether its calls spent most of the last minute queueing. Housekeeping is too rare and too brief to tell that by
 * @param usual null until there have been calls enough, and for a stream, whose length says nothing
 * @param slow null unless it has been much slower than usual for some seconds
 * @param queued null unless its calls have stood in a queue for some seconds
 */
public record CallReport(
        String name,
        OperationKind kind,
        boolean traffic,
        TimeTotals minute,
        List<RefusalCount> refusals,
        boolean queues,
        Trend.@Nullable Usual usual,
        Trend.@Nullable Spell slow,
        Trend.@Nullable Spell queued) {
    /** Below this, the queue is only threads waking up. */
    private static final long MIN_QUEUED_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long QUICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MIN_SLOW_CALLS = 2;

    public static CallReport of(OperationStats row, long now) {
        TimeTotals minute = row.time().lastMinute();
        Trend trend = row.time().trend();
        return new CallReport(
                row.name(),
                row.kind(),
                row.isTraffic(),
                minute,
                row.refusals().lastMinute(),
                !row.isHousekeeping() && queueingDominates(minute),
                row.streams() ? null : trend.usual(),
                trend.slowSpell(minute, now),
                row.isHousekeeping() ? null : trend.queuedSpell(minute, now));
    }

    /** Returns whether over 1% of the last minute's calls missed their deadlines or ended in a server fault. */
    boolean fails() {
        return minute.faulted() * 100 > minute.closed();
    }

    boolean wasRefusedBy(String key) {
        return refusals.stream().anyMatch(refusal -> key.equals(refusal.key()));
    }

    /** Returns whether it has been much slower than usual, for whatever reason. */
    boolean isSlower() {
        return usual != null && slow != null;
    }

    /**
     * Returns whether that is surely trouble. One long call may be a large one. And a wait for nothing in particular may be a long poll
     * that has run out of events, unless calls used to be quick and come as fast as they did.
     */
    boolean hasSlowedDown() {
        if (usual == null || slow == null || slow.calls() < MIN_SLOW_CALLS) {
            return false;
        }
        List<TimeKind> kinds = slow.totals().split().largestFirst();
        if (kinds.isEmpty()) {
            return false;
        }
        boolean mayBeByDesign = kinds.get(0) == TimeKind.OTHER || kinds.get(0) == TimeKind.SLEEP;
        return !mayBeByDesign
                || (usual.nanos() < QUICK_NANOS && 2 * slow.calls() >= usual.callsPerSecond() * slow.seconds());
    }

    static boolean queueingDominates(TimeTotals totals) {
        double share = totals.split().queueing();
        return share > 0.5 && share * totals.callNanos() >= (double) MIN_QUEUED_NANOS * Math.max(1, totals.closed());
    }
}
