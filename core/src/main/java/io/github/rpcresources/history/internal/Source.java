package io.github.rpcresources.history.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.Series.Total.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Some subjects, the totals of each, and how those stood when they were last recorded. The recorder's lock guards it. */
final class Source<T> {
    private final Supplier<Map<String, T>> subjects;
    private final List<Reader> readers = new ArrayList<>();

    /** Counts from now on. */
    Source(Supplier<Map<String, T>> subjects, Map<Total, ToLongFunction<T>> totals) {
        this.subjects = subjects;
        Map<String, T> present = subjects.get();
        totals.forEach((total, value) -> readers.add(new Reader(total, value)));
        readers.forEach(reader -> reader.record(present));
    }

    /** Returns a column for each total that the occasion reads. */
    List<Column> read(Entry.Occasion occasion) {
        List<Reader> due =
                readers.stream().filter(reader -> occasion.reads(reader.total)).toList();
        if (due.isEmpty()) {
            return List.of();
        }
        Map<String, T> present = subjects.get();
        return due.stream()
                .map(reader -> occasion.isOpen() ? reader.read(present, false) : reader.record(present))
                .toList();
    }

    private final class Reader {
        private final Total total;
        private final ToLongFunction<T> value;
        private final boolean isCounter;

        /** The history has a row even for a subject that did nothing. */
        private final boolean keepsZeros;

        /** Lacks the counters that have never moved, which are most. */
        private final Map<String, Long> recordedAt = new HashMap<>();

        private Column latest;

        Reader(Total total, ToLongFunction<T> value) {
            this.total = total;
            this.value = value;
            this.isCounter = total.kind() != Kind.PER_POINT && total.kind() != Kind.CURRENT;
            this.keepsZeros = total.kind() == Kind.PER_POINT || total.kind() == Kind.LASTING;
            this.latest = Column.of(total, Map.of());
        }

        @CanIgnoreReturnValue
        Column record(Map<String, T> present) {
            latest = read(present, true).sharing(latest);
            return latest;
        }

        Column read(Map<String, T> present, boolean recording) {
            Map<String, Long> growth = new LinkedHashMap<>();
            present.forEach((name, subject) -> {
                long now = value.applyAsLong(subject);
                if (now < 0) {
                    return;
                }
                long before = recordedAt.getOrDefault(name, 0L);
                if (now > before || keepsZeros) {
                    growth.put(name, Math.max(0, now - before));
                }
                if (recording && isCounter && now != before) {
                    recordedAt.put(name, now);
                }
            });
            return Column.of(total, growth);
        }
    }
}
