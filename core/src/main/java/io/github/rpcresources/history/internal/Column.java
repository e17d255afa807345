package io.github.rpcresources.history.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.spi.Series.Total;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** One total's values in one entry, in two small arrays. It is immutable. */
final class Column {
    private static final int MAX_LEADERS = 20;

    private final Total total;
    private final String[] subjects;
    private final float[] values;

    private Column(Total total, String[] subjects, float[] values) {
        this.total = total;
        this.subjects = subjects;
        this.values = values;
    }

    static Column of(Total total, Map<String, Long> bySubject) {
        String[] subjects = bySubject.keySet().toArray(String[]::new);
        float[] values = new float[subjects.length];
        for (int i = 0; i < subjects.length; i++) {
            values[i] = (float) requireNonNull(bySubject.get(subjects[i]));
        }
        return new Column(total, subjects, values);
    }

    Total total() {
        return total;
    }

    void addTo(Map<String, Long> sums) {
        for (int i = 0; i < subjects.length; i++) {
            sums.merge(subjects[i], (long) values[i], Long::sum);
        }
    }

    /** Returns the same values, in the earlier column's memory as far as they are alike. Mostly they are. */
    Column sharing(Column earlier) {
        if (!Arrays.equals(subjects, earlier.subjects)) {
            return this;
        }
        return Arrays.equals(values, earlier.values) ? earlier : new Column(total, earlier.subjects, values);
    }

    /** Returns the subjects with the largest values, most first. */
    Column leaders() {
        Map<String, Long> leaders = new LinkedHashMap<>();
        IntStream.range(0, values.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -values[i]))
                .limit(MAX_LEADERS)
                .forEach(i -> leaders.put(subjects[i], (long) values[i]));
        return of(total, leaders);
    }
}
