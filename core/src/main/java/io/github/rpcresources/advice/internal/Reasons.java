package io.github.rpcresources.advice.internal;

import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** How much a total that is kept by reason grew for one subject. */
record Reasons<R>(Map<R, Long> growth) {
    static <R> Reasons<R> of(Series series, Map<R, Total> totals, String subject) {
        Map<R, Long> growth = new LinkedHashMap<>();
        totals.forEach((reason, total) -> growth.put(reason, series.get(total, subject)));
        return new Reasons<>(growth);
    }

    long sum() {
        return growth.values().stream().mapToLong(Long::longValue).sum();
    }

    R largest() {
        return Collections.max(growth.entrySet(), Map.Entry.comparingByValue()).getKey();
    }
}
