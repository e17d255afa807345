package io.github.rpcresources.history.internal;

import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.TimeKind;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Shows the series as a point every five seconds, for fifteen minutes. */
public final class DefaultHistory implements History {
    private final Recorder recorder;
    private final LongSupplier nanoClock;
    private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    private final long startNanos;

    public DefaultHistory(Recorder recorder, LongSupplier nanoClock) {
        this.recorder = recorder;
        this.nanoClock = nanoClock;
        this.startNanos = nanoClock.getAsLong();
    }

    @Override
    public Instant startedAt() {
        return startedAt;
    }

    @Override
    public Instant now() {
        return timeOf(nanoClock.getAsLong());
    }

    private Instant timeOf(long nanos) {
        return startedAt.plusMillis(TimeUnit.NANOSECONDS.toMillis(nanos - startNanos));
    }

    @Override
    public List<Point> since(Instant time) {
        return recorder.points().stream()
                .filter(entry -> timeOf(entry.toNanos()).isAfter(time))
                .map(this::show)
                .toList();
    }

    private Point show(Entry entry) {
        Series point = new Entries(List.of(entry.thinned()));
        return new Point(
                timeOf(entry.toNanos()),
                rounded(entry.nanos() / 1e9),
                cores(point, CoreTotals.OWNER_CPU),
                cores(point, CoreTotals.METHOD_CPU),
                cores(point, CoreTotals.ROUTE_CPU),
                point.bySubject(CoreTotals.POINT_ARRIVALS).keySet().stream()
                        .map(name -> pool(point, name))
                        .toList(),
                cores(point, CoreTotals.JOB_CPU),
                point.bySubject(CoreTotals.POINT_CLOSED).keySet().stream()
                        .map(subject -> calls(point, subject))
                        .toList());
    }

    private static Point.Calls calls(Series point, String subject) {
        String[] kindAndName = subject.split(" ", 2);
        Map<TimeKind, Double> time = new EnumMap<>(TimeKind.class);
        CoreTotals.POINT_TIME.forEach(
                (kind, parts) -> time.put(kind, (double) point.get(parts, subject) / CoreTotals.PARTS_OF_TIME));
        time.values().removeIf(share -> share == 0);
        return new Point.Calls(
                OperationKind.valueOf(kindAndName[0]),
                kindAndName[1],
                point.get(CoreTotals.POINT_CLOSED, subject),
                point.get(CoreTotals.POINT_FAILED, subject),
                micros(point.bySubject(CoreTotals.POINT_MEAN).get(subject)),
                micros(point.bySubject(CoreTotals.POINT_P99).get(subject)),
                time);
    }

    private static @Nullable Double micros(@Nullable Long nanos) {
        return nanos == null ? null : Math.rint(nanos / 1e3);
    }

    private static Map<String, Double> cores(Series point, Total cpu) {
        double nanos = (double) point.nanos(cpu);
        Map<String, Double> cores = new LinkedHashMap<>();
        point.bySubject(cpu).forEach((name, used) -> cores.put(name, rounded(used / nanos)));
        return cores;
    }

    private static Point.Pool pool(Series point, String name) {
        Long limit = point.bySubject(CoreTotals.POINT_LIMIT).get(name);
        Long waitMicros = point.bySubject(CoreTotals.POINT_WAIT_MICROS).get(name);
        return new Point.Pool(
                name,
                limit == null ? null : (int) Math.min(limit, Integer.MAX_VALUE),
                (int) point.get(CoreTotals.POINT_DEPTH, name),
                point.get(CoreTotals.POINT_ARRIVALS, name),
                point.get(CoreTotals.POINT_WAITED, name),
                waitMicros == null ? null : waitMicros.doubleValue(),
                point.get(CoreTotals.POINT_REJECTED, name));
    }

    /** Keeps the JSON short. */
    private static double rounded(double value) {
        return Math.rint(value * 1e5) / 1e5;
    }
}
