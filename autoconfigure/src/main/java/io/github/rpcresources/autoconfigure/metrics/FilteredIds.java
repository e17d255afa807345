package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.autoconfigure.compat.MeterFilters;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out the ids under which a registry would show a meter, without registering it. */
final class FilteredIds {
    private FilteredIds() {}

    /** Returns what the filters make of an id, unless they deny it. */
    static Optional<Meter.Id> unlessDenied(MeterRegistry registry, Meter.Id id) {
        return Optional.of(MeterFilters.map(registry, id)).filter(mapped -> MeterFilters.accept(registry, mapped));
    }

    /**
     * Returns what a composite's members make of an id that it has filtered, or for any other registry just that id. Boot gives
     * {@code MeterFilter} beans only to the members.
     */
    static Set<Meter.Id> inMembers(MeterRegistry registry, Meter.Id filtered) {
        Set<Meter.Id> ids = registry instanceof CompositeMeterRegistry
                ? HistogramExport.leavesOf(registry)
                        .map(member -> MeterFilters.map(member, filtered))
                        .collect(Collectors.toSet())
                : Set.of();
        return ids.isEmpty() ? Set.of(filtered) : ids;
    }
}
