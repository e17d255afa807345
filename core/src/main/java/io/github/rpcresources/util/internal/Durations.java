package io.github.rpcresources.util.internal;

import java.time.Duration;
import java.util.List;

/** Writes durations as a setting would have them. */
public final class Durations {
    private record Unit(Duration length, String symbol) {}

    private static final List<Unit> LONGEST_FIRST = List.of(
            new Unit(Duration.ofDays(1), "d"),
            new Unit(Duration.ofHours(1), "h"),
            new Unit(Duration.ofMinutes(1), "m"),
            new Unit(Duration.ofSeconds(1), "s"),
            new Unit(Duration.ofMillis(1), "ms"));

    private Durations() {}

    /** Uses the longest unit that gives a whole number, as in {@code 90s}. */
    public static String format(Duration time) {
        for (Unit unit : LONGEST_FIRST) {
            long count = time.dividedBy(unit.length);
            if (unit.length.multipliedBy(count).equals(time)) {
                return count + unit.symbol;
            }
        }
        return time.toString();
    }
}
