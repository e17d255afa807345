package io.github.rpcresources.history.internal;

import io.github.rpcresources.history.internal.Entry.Occasion;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.WarnOnce;
import io.github.rpcresources.spi.settings.Settings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Reads the totals when they are due, and keeps the entries for as long as they are needed.
 *
 * <p>The sampler, a change of settings and readers take this monitor, which guards every field, and the parts' locks
 * under it. No call or task takes it.
 */
public final class Recorder {
    private static final long POINT_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long KEPT_NANOS = TimeUnit.MINUTES.toNanos(15);

    private final WarnOnce sourceFailed = new WarnOnce("io.github.rpcresources");
    private final LongSupplier nanoClock;
    private final long pointDueAfterNanos;

    /** The points that are too old for the last minute, with only what the history shows. */
    private final Queue<Entry> older = new ArrayDeque<>();

    private final Queue<Entry> recent = new ArrayDeque<>();
    private final List<Source<?>> sources = new ArrayList<>();
    private Settings settings;
    private long secondFromNanos;
    private long pointFromNanos;

    /** {@code tickEvery} is how often the sampler comes, so that a point is taken at its last round before it is due. */
    public Recorder(LongSupplier nanoClock, Duration tickEvery, Settings settings) {
        this.nanoClock = nanoClock;
        this.pointDueAfterNanos = Math.max(POINT_NANOS - 2 * tickEvery.toNanos(), POINT_NANOS / 2);
        this.settings = settings;
        this.secondFromNanos = nanoClock.getAsLong();
        this.pointFromNanos = secondFromNanos;
    }

    /** Does what {@link Advisor#track} says. Sources are read in the order in which they were added. */
    public synchronized <T> void track(Supplier<Map<String, T>> subjects, Map<Total, ToLongFunction<T>> totals) {
        sources.add(new Source<>(subjects, totals));
    }

    /** Appends the entries that are due. */
    public synchronized void tick() {
        long now = nanoClock.getAsLong();
        if (now - secondFromNanos >= Entries.SECOND_NANOS) {
            endSecond(now);
        }
        if (now - pointFromNanos >= pointDueAfterNanos) {
            long from = pointFromNanos;
            pointFromNanos = now;
            append(read(Occasion.POINT, from, now));
        }
    }

    /** Ends the second under the old settings. Call it once the parts have taken the new ones. */
    public synchronized void reconfigure(Settings next) {
        try {
            endSecond(nanoClock.getAsLong());
        } finally {
            settings = next;
        }
    }

    private void endSecond(long now) {
        long from = secondFromNanos;
        secondFromNanos = now;
        append(read(Occasion.SECOND, from, now));
    }

    private Entry read(Occasion occasion, long from, long to) {
        List<Column> columns = new ArrayList<>();
        for (Source<?> source : sources) {
            try {
                columns.addAll(source.read(occasion));
            } catch (RuntimeException | LinkageError e) {
                sourceFailed.warn("Some totals could not be read, so the history and advice go without them", e);
            }
        }
        return new Entry(occasion, from, to, settings, List.copyOf(columns));
    }

    private void append(Entry entry) {
        recent.add(entry);
        while (entry.toNanos() - recent.element().toNanos() >= Entries.MINUTE_NANOS) {
            Entry aged = recent.remove();
            if (aged.occasion() == Occasion.POINT) {
                older.add(aged.thinned());
            }
        }
        while (!older.isEmpty() && entry.toNanos() - older.element().toNanos() >= KEPT_NANOS) {
            older.remove();
        }
    }

    /** Returns the whole series. It reads the counters, so that it reaches up to this moment. */
    public synchronized Series series() {
        long now = nanoClock.getAsLong();
        List<Entry> entries = new ArrayList<>(older);
        entries.addAll(recent);
        entries.add(read(Occasion.OPEN_POINT, pointFromNanos, now));
        entries.add(read(Occasion.OPEN_SECOND, secondFromNanos, now));
        return new Entries(entries);
    }

    /** Returns the points, oldest first. */
    synchronized List<Entry> points() {
        return Stream.concat(older.stream(), recent.stream())
                .filter(entry -> entry.occasion() == Occasion.POINT)
                .toList();
    }
}
