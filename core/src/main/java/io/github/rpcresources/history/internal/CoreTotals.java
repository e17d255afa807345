package io.github.rpcresources.history.internal;

import io.github.rpcresources.executor.internal.ThrottleReason;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.PoolStats;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.Series.Total.Kind;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.TimeKind;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** The totals that core keeps in the series. Times are in nanoseconds. */
public final class CoreTotals {
    /** The subject of a total that has only one. */
    public static final String ALL = "all";

    // Of the process.
    public static final Total CPU = new Total("CPU", Kind.RECENT);
    public static final Total CPU_EACH_SECOND = new Total("CPU each second", Kind.EACH_SECOND);
    public static final Total BILLED_CPU = new Total("billed CPU", Kind.RECENT);
    public static final Total MEMORY_DENIALS = new Total("batching's memory denials", Kind.EACH_SECOND);
    public static final Total WORKERS_STALLED = new Total("time that all workers have been blocked", Kind.CURRENT);

    // By OwnerKind, as the history names it.
    public static final Total OWNER_CPU = new Total("owner's CPU", Kind.LASTING);

    // By pool of threads.
    public static final Total UNBILLED_CPU = new Total("unbilled CPU", Kind.RECENT);

    // By route.
    public static final Total ROUTE_CPU = new Total("route's CPU", Kind.RANKED);

    // By job.
    public static final Total JOB_CPU = new Total("job's CPU", Kind.RANKED);

    // By the subjectOf a leading method, route or job, for the fields of a History.Point.Calls.
    public static final Total POINT_CLOSED = new Total("point's closed calls", Kind.PER_POINT);
    public static final Total POINT_FAILED = new Total("point's failed calls", Kind.PER_POINT);
    public static final Total POINT_MEAN = new Total("point's mean duration", Kind.PER_POINT);
    public static final Total POINT_P99 = new Total("point's 99th percentile of duration", Kind.PER_POINT);
    public static final Map<TimeKind, Total> POINT_TIME =
            each(EnumSet.allOf(TimeKind.class), "point's parts of time", Kind.PER_POINT);
    public static final int PARTS_OF_TIME = 1000;

    // By method.
    public static final Total METHOD_CPU = new Total("method's CPU", Kind.RANKED);
    public static final Total CALLS = new Total("calls", Kind.RECENT);
    public static final Total ABANDONED_CPU = new Total("CPU for calls that had ended", Kind.RECENT);
    public static final Total STRAY_CPU = new Total("unbilled CPU just before an answer", Kind.RECENT);
    public static final Total STOPPED = new Total("calls that a budget stopped", Kind.RECENT);
    public static final Total WOULD_STOP = new Total("calls that a dry run let go on", Kind.RECENT);
    public static final Total OUTLIVED_SLOT = new Total("handlers that outlived their slots", Kind.RECENT);
    public static final Total RAN_PAST_LIMIT = new Total("callbacks that found no slot free", Kind.RECENT);

    // By method that streams.
    public static final Total MESSAGES = new Total("messages", Kind.RECENT);
    public static final Total BYTES = new Total("bytes", Kind.RECENT);
    public static final Total BATCHED_MESSAGES = new Total("batched messages", Kind.RECENT);
    public static final Total CLIENT_STREAM_CPU = new Total("CPU of a method whose client streams", Kind.RECENT);

    // By the subject of a method's backlogs, on either side.
    public static final Total ENDED_BY_MEMORY_LIMIT = new Total("streams that the memory limit ended", Kind.RECENT);
    public static final Total ENDED_BY_STALL_TIMEOUT = new Total("streams that the stall timeout ended", Kind.RECENT);

    // By the match of a method limit.
    public static final Total FOUND_METHOD_FULL = new Total("arrivals at a full method limit", Kind.EACH_SECOND);

    // By the key of a limit.
    public static final Total REFUSED_BY_KEY = new Total("refusals by a limit", Kind.EACH_SECOND);

    // By the match of a caller that has caps.
    public static final Total OVER_CPU_LIMIT = new Total("calls that a cpu-limit refused", Kind.RECENT);
    public static final Total OVER_CALLS_PER_SECOND = new Total("calls that a calls-per-second refused", Kind.RECENT);
    public static final Total HELD_BY_CAP = new Total("callbacks that waited for a cap", Kind.RECENT);
    public static final Total PAST_CAP_IN_DRY_RUN = new Total("calls that a dry run let past a cap", Kind.RECENT);

    // By slot pool, for advice.
    public static final Total ARRIVALS = new Total("arrivals", Kind.EACH_SECOND);
    public static final Total FOUND_FULL = new Total("arrivals at a full pool", Kind.EACH_SECOND);
    public static final Total WAITED_FOR_THREAD = new Total("arrivals that waited long for a thread", Kind.EACH_SECOND);
    public static final Total OVERDUE_FOR_THREAD = new Total("calls in a long wait for a thread", Kind.CURRENT);
    public static final Total OVERDUE_ROUNDS =
            new Total("rounds with a call in a long wait for a thread", Kind.EACH_SECOND);

    public static final Map<RefusalReason, Total> REFUSED = each(
            PoolStats.REASONS.stream()
                    .filter(reason -> reason != RefusalReason.NO_FREE_SLOT)
                    .toList(),
            "refusals",
            Kind.EACH_SECOND);

    // By slot pool, for the fields of a History.Point.Pool.
    public static final Total POINT_ARRIVALS = new Total("point's arrivals", Kind.LASTING);
    public static final Total POINT_WAITED = new Total("point's waiters", Kind.LASTING);
    public static final Total POINT_REJECTED = new Total("point's refusals", Kind.LASTING);
    public static final Total POINT_LIMIT = new Total("point's limit", Kind.PER_POINT);
    public static final Total POINT_DEPTH = new Total("point's depth", Kind.PER_POINT);
    public static final Total POINT_WAIT_MICROS = new Total("point's wait", Kind.PER_POINT);

    // By task group.
    public static final Total REJECTED_TASKS = new Total("refused tasks", Kind.RECENT);
    public static final Total OVERRUNS = new Total("overruns", Kind.RECENT);
    public static final Total HELD = new Total("time held back", Kind.EACH_SECOND);
    public static final Map<ThrottleReason, Total> HELD_BY =
            each(EnumSet.allOf(ThrottleReason.class), "time held back", Kind.RECENT);
    public static final Total BEHIND_HEAP = new Total("time that it has been behind the heap", Kind.CURRENT);
    public static final Map<ThrottleReason, Total> STUCK_BY = each(
            EnumSet.of(ThrottleReason.MAX_CONCURRENCY, ThrottleReason.MEMORY_LIMIT),
            "time that it has been stuck",
            Kind.CURRENT);

    private CoreTotals() {}

    /** Operations of different kinds may have the same name. */
    public static String subjectOf(OperationKind kind, String name) {
        return kind + " " + name;
    }

    private static <R> Map<R, Total> each(Collection<R> reasons, String name, Kind kind) {
        Map<R, Total> totals = new LinkedHashMap<>();
        reasons.forEach(reason -> totals.put(reason, new Total(name + " by " + reason, kind)));
        return Collections.unmodifiableMap(totals);
    }
}
