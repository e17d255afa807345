package io.github.rpcresources.history.internal;

import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.HistoryPoint;
import io.github.rpcresources.spi.OwnerKind;
import java.nio.FloatBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps a point every five seconds for fifteen minutes. The sampler writes, and any thread reads with no lock. */
public final class History {
    private static final long EVERY_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long KEPT_NANOS = TimeUnit.MINUTES.toNanos(15);

    private final Ledger ledger;
    private final long dueAfterNanos;
    private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    private final long startNanos;
    private final Deque<Packed> points = new ConcurrentLinkedDeque<>();

    /** Only ever grows, so a point's floats are those of the first so many. */
    private final List<PoolTrace> pools = new CopyOnWriteArrayList<>();

    // Touched by the sampler only.
    private final Leaders.Reader methods;
    private final Leaders.Reader routes;
    private Map<OwnerKind, Long> totals;
    private long readAtNanos;

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never handed out.
    private record Packed(
            long atNanos, long spanNanos, float[] cores, Leaders methods, Leaders routes, float[] pools) {}

    /** {@code tickEvery} is how often the sampler comes, so that a point is taken at its last round before it is due. */
    public History(
            Ledger ledger,
            SlotPoolRegistry slots,
            Supplier<Stream<MethodStats>> methods,
            Supplier<Stream<MethodStats>> routes,
            Duration tickEvery) {
        this.ledger = ledger;
        this.dueAfterNanos = Math.max(EVERY_NANOS - 2 * tickEvery.toNanos(), EVERY_NANOS / 2);
        this.methods = new Leaders.Reader(methods);
        this.routes = new Leaders.Reader(routes);
        this.totals = ledger.nanosByKind();
        this.startNanos = ledger.clocks().nanoTime();
        this.readAtNanos = startNanos;
        slots.all().watch(pool -> pools.add(new PoolTrace(pool)));
    }

    public Instant startedAt() {
        return startedAt;
    }

    public void tick() {
        long now = ledger.clocks().nanoTime();
        long spanNanos = now - readAtNanos;
        if (spanNanos < dueAfterNanos) {
            return;
        }
        readAtNanos = now;
        List<PoolTrace> traced = List.copyOf(pools);
        FloatBuffer figures = FloatBuffer.allocate(traced.size() * PoolTrace.FLOATS);
        traced.forEach(pool -> pool.write(figures));
        points.add(new Packed(
                now,
                spanNanos,
                nextCores(spanNanos),
                methods.next(spanNanos),
                routes.next(spanNanos),
                figures.array()));
        while (now - points.getFirst().atNanos >= KEPT_NANOS) {
            points.removeFirst();
        }
    }

    private float[] nextCores(long spanNanos) {
        Map<OwnerKind, Long> before = totals;
        totals = ledger.nanosByKind();
        float[] cores = new float[OwnerKind.values().length];
        int i = 0;
        for (OwnerKind kind : OwnerKind.values()) {
            Long from = before.get(kind);
            Long to = totals.get(kind);
            cores[i++] = from == null || to == null ? Float.NaN : (float) Math.max(0, to - from) / (float) spanNanos;
        }
        return cores;
    }

    /** Returns the time by the history's own clock, which never steps. */
    public Instant now() {
        return timeOf(ledger.clocks().nanoTime());
    }

    private Instant timeOf(long nanos) {
        return startedAt.plusMillis(TimeUnit.NANOSECONDS.toMillis(nanos - startNanos));
    }

    /** Returns the points that ended after that time, oldest first. */
    public List<HistoryPoint> since(Instant time) {
        return points.stream()
                .filter(point -> timeOf(point.atNanos).isAfter(time))
                .map(this::unpack)
                .toList();
    }

    private HistoryPoint unpack(Packed point) {
        Map<OwnerKind, Double> cores = new EnumMap<>(OwnerKind.class);
        int i = 0;
        for (OwnerKind kind : OwnerKind.values()) {
            float used = point.cores[i++];
            if (!Float.isNaN(used)) {
                cores.put(kind, rounded(used));
            }
        }
        FloatBuffer figures = FloatBuffer.wrap(point.pools);
        List<HistoryPoint.Pool> rows = new ArrayList<>();
        while (figures.hasRemaining()) {
            rows.add(pools.get(rows.size()).read(figures));
        }
        return new HistoryPoint(
                timeOf(point.atNanos),
                rounded(Ledger.seconds(point.spanNanos)),
                cores,
                point.methods.toMap(),
                point.routes.toMap(),
                rows);
    }

    /** Keeps the JSON short. */
    static double rounded(double value) {
        return Math.rint(value * 1e5) / 1e5;
    }
}
