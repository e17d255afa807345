package io.github.rpcresources.internal;

import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.history.internal.Recorder;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.OperationTime;
import io.github.rpcresources.time.internal.TimeTotals;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads how the calls of the leading operations went, from one point of the history to the next. Those with faults lead, and then
 * those whose calls took most time. The recorder's lock guards it.
 */
final class CallPoints {
    private static final int MAX_LEADERS = 20;
    private static final long NONE = -1;

    private final DefaultCalls calls;
    private final Map<OperationStats, Reader> readers = new HashMap<>();

    /** One operation in one point. */
    private record Point(String subject, TimeTotals totals, Distribution nanos) {}

    private static final class Reader {
        private final String subject;
        private final OperationTime time;
        private final StripedHistogram.Intervals durations;
        private TimeTotals before = TimeTotals.NONE;

        Reader(OperationStats row) {
            this.subject = CoreTotals.subjectOf(row.kind(), row.name());
            this.time = row.time();
            this.durations = time.durationNanos().intervals();
        }

        Point next() {
            TimeTotals now = time.totals();
            TimeTotals growth = now.minus(before);
            before = now;
            return new Point(subject, growth, growth.closed() == 0 ? Distribution.EMPTY : durations.next());
        }
    }

    private record Leader(Point point, Map<TimeKind, Double> shares) {}

    private CallPoints(DefaultCalls calls) {
        this.calls = calls;
    }

    static void track(Recorder recorder, DefaultCalls calls) {
        Map<Total, ToLongFunction<Leader>> totals = new HashMap<>();
        totals.put(CoreTotals.POINT_CLOSED, leader -> leader.point.totals.closed());
        totals.put(CoreTotals.POINT_FAILED, leader -> orNone((double) leader.point.totals.failed()));
        totals.put(CoreTotals.POINT_MEAN, leader -> orNone(leader.point.nanos.mean()));
        totals.put(CoreTotals.POINT_P99, leader -> orNone(leader.point.nanos.p99()));
        CoreTotals.POINT_TIME.forEach((kind, total) ->
                totals.put(total, leader -> orNone(leader.shares.getOrDefault(kind, 0.0) * CoreTotals.PARTS_OF_TIME)));
        recorder.track(new CallPoints(calls)::nextLeaders, totals);
    }

    /** Zeros take no room in the history. */
    private static long orNone(@Nullable Double value) {
        return value == null || value < 0.5 ? NONE : Math.round(value);
    }

    /** They are given by name, so that one point mostly has the same list of names as the one before. */
    private Map<String, Leader> nextLeaders() {
        Map<String, Leader> leaders = new TreeMap<>();
        calls.operations()
                .map(row -> readers.computeIfAbsent(row, Reader::new).next())
                .filter(point -> point.totals.closed() > 0 || point.totals.callNanos() > 0)
                .sorted(Comparator.comparing((Point point) -> point.totals.faulted() > 0)
                        .thenComparingLong(point -> point.totals.callNanos())
                        .reversed())
                .limit(MAX_LEADERS)
                .forEach(point -> leaders.put(
                        point.subject, new Leader(point, point.totals.split().byKind())));
        return leaders;
    }
}
