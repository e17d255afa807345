package io.github.rpcresources.spi;

import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What the totals did over a stretch of time, as an immutable value. A whole series reaches from a quarter of an hour ago
 * up to now, but most totals are kept for only its last minute.
 */
public interface Series {
    /**
     * A figure that is kept for each of some named subjects, such as the calls of each method. It equals only itself, since
     * several Spring contexts may each add theirs to one series.
     */
    final class Total {
        /** When a total is read, and for how long it is kept. All but the last two are counters, which never go down. */
        public enum Kind {
            /** Read every second and at each change of settings, and kept for a minute. For few subjects. */
            EACH_SECOND,
            /** Read for each point of the history, and kept for a minute. */
            RECENT,
            /** The same, and the 20 subjects that grew most in each point are kept as long as the history. */
            RANKED,
            /** Read only for each point of the history, so it lags by a few seconds. It is kept as long as they are. */
            LASTING,
            /** Like {@link #LASTING}, for a figure that describes one point, such as a percentile. */
            PER_POINT,
            /** A figure of this moment. It is read when advice is, and never kept. */
            CURRENT
        }

        private final String description;
        private final Kind kind;

        public Total(String description, Kind kind) {
            this.description = description;
            this.kind = kind;
        }

        public Kind kind() {
            return kind;
        }

        @Override
        public String toString() {
            return description;
        }
    }

    /** Returns the end of the series. It starts at a reading, so it may be a few seconds shorter than a minute. */
    Series lastMinute();

    /**
     * Returns the end of the series in which some part of the settings has been as it is now, so that no limit is blamed
     * for what the one before it did. Only totals that are read each second are cut at the very change.
     */
    Series sinceChangeOf(Function<Settings, ?> part);

    /** Splits the time in which a total was read into whole seconds, oldest first. A late reading makes one longer. */
    List<Series> seconds(Total total);

    /**
     * Returns how much a counter grew, or what a figure is, by subject. Zeros are left out, except for the kinds {@code LASTING}
     * and {@code PER_POINT}.
     */
    Map<String, Long> bySubject(Total total);

    /** Returns how much time the readings of a total cover. */
    long nanos(Total total);

    /** Returns how much a counter grew, or what a figure is, for one subject. */
    default long get(Total total, String subject) {
        return bySubject(total).getOrDefault(subject, 0L);
    }

    /** Returns the same for all subjects together. */
    default long sum(Total total) {
        return bySubject(total).values().stream().mapToLong(Long::longValue).sum();
    }

    /** Returns how much time the readings cover, but at least a second: less would turn one burst into an absurd rate. */
    default double secondsForRate(Total total) {
        return Math.max(1, nanos(total) / 1e9);
    }
}
