package io.github.rpcresources.history.internal;

import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.Series.Total.Kind;
import io.github.rpcresources.spi.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What some totals grew by between two readings.
 *
 * @param settings those that were in force at its end
 * @param columns one for each total that was read, even if nothing grew
 */
record Entry(Occasion occasion, long fromNanos, long toNanos, Settings settings, List<Column> columns) {
    /** Why totals are read, which decides which of them are. */
    enum Occasion {
        SECOND(Kind.EACH_SECOND),
        POINT(Kind.RECENT, Kind.RANKED, Kind.LASTING, Kind.PER_POINT),
        /** The second that is under way, for one reader. */
        OPEN_SECOND(Kind.EACH_SECOND, Kind.CURRENT),
        /** The point that is under way, for one reader. */
        OPEN_POINT(Kind.RECENT, Kind.RANKED);

        @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
        private final Set<Kind> kinds;

        Occasion(Kind... kinds) {
            this.kinds = Set.of(kinds);
        }

        boolean reads(Total total) {
            return kinds.contains(total.kind());
        }

        boolean isOpen() {
            return this == OPEN_SECOND || this == OPEN_POINT;
        }
    }

    long nanos() {
        return toNanos - fromNanos;
    }

    Optional<Column> column(Total total) {
        return columns.stream().filter(column -> column.total().equals(total)).findFirst();
    }

    /** Returns only what is kept for longer than a minute. */
    Entry thinned() {
        List<Column> kept = new ArrayList<>();
        for (Column column : columns) {
            switch (column.total().kind()) {
                case RANKED -> kept.add(column.leaders());
                case LASTING, PER_POINT -> kept.add(column);
                case EACH_SECOND, RECENT, CURRENT -> {}
            }
        }
        return new Entry(occasion, fromNanos, toNanos, settings, List.copyOf(kept));
    }
}
