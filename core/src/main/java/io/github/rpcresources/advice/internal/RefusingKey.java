package io.github.rpcresources.advice.internal;

import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.slots.internal.PoolStats;
import io.github.rpcresources.spi.Series;
import java.util.Map;
import java.util.Optional;

/** The key of a limit, and how many calls it has refused a slot of the server's pool. */
record RefusingKey(String key, long refused) {
    /** Returns the one that refused most, if any did. */
    static Optional<RefusingKey> foremostIn(Series series) {
        return series.bySubject(CoreTotals.REFUSED_BY_KEY).entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(most -> new RefusingKey(most.getKey(), most.getValue()));
    }

    /** Returns whether it limits only some methods or routes, and not the whole pool. */
    boolean isOfAnEntry() {
        return !key.equals(PoolStats.SERVER_LIMIT);
    }
}
