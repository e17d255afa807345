package io.github.rpcresources.history.internal;

import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** A series as a list of entries, in the order in which they ended. There is at least one. */
final class Entries implements Series {
    static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final List<Entry> entries;
    private final Map<Total, Map<String, Long>> sums = new ConcurrentHashMap<>();

    Entries(List<Entry> entries) {
        this.entries = List.copyOf(entries);
    }

    private Entry newest() {
        return entries.get(entries.size() - 1);
    }

    @Override
    public Series lastMinute() {
        long now = newest().toNanos();
        // Open entries always count, or a sampler that comes only every few minutes would leave nothing.
        return new Entries(entries.stream()
                .filter(entry -> now - entry.fromNanos() <= MINUTE_NANOS
                        || entry.occasion().isOpen())
                .toList());
    }

    @Override
    public Series sinceChangeOf(Function<Settings, ?> part) {
        Object inForce = part.apply(newest().settings());
        int first = entries.size() - 1;
        while (first > 0
                && Objects.equals(inForce, part.apply(entries.get(first - 1).settings()))) {
            first--;
        }
        return first == 0 ? this : new Entries(entries.subList(first, entries.size()));
    }

    @Override
    public List<Series> seconds(Total total) {
        List<Series> seconds = new ArrayList<>();
        List<Entry> second = new ArrayList<>();
        for (Entry entry : readingsOf(total).toList()) {
            second.add(entry);
            if (entry.toNanos() - second.get(0).fromNanos() >= SECOND_NANOS) {
                seconds.add(new Entries(second));
                second.clear();
            }
        }
        return seconds;
    }

    @Override
    public Map<String, Long> bySubject(Total total) {
        return sums.computeIfAbsent(total, this::addUp);
    }

    private Map<String, Long> addUp(Total total) {
        Map<String, Long> sum = new LinkedHashMap<>();
        entries.forEach(entry -> entry.column(total).ifPresent(column -> column.addTo(sum)));
        return Collections.unmodifiableMap(sum);
    }

    @Override
    public long nanos(Total total) {
        return readingsOf(total).mapToLong(Entry::nanos).sum();
    }

    private Stream<Entry> readingsOf(Total total) {
        return entries.stream().filter(entry -> entry.column(total).isPresent());
    }
}
