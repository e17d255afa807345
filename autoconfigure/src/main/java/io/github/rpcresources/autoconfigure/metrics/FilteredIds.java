package io.github.rpcresources.autoconfigure.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Asks a registry what its filters make of an id. Micrometer has no public way to do that without registering it. */
final class FilteredIds {
    private static final @Nullable Method MAPPING = find("getMappedId");
    private static final @Nullable Method ACCEPTANCE = find("accept");

    private FilteredIds() {}

    private static @Nullable Method find(String name) {
        Method method = ReflectionUtils.findMethod(MeterRegistry.class, name, Meter.Id.class);
        return method != null && method.trySetAccessible() ? method : null;
    }

    /** Returns the id as it is if this Micrometer cannot be asked. */
    static Meter.Id of(MeterRegistry registry, Meter.Id id) {
        return MAPPING != null && ReflectionUtils.invokeMethod(MAPPING, registry, id) instanceof Meter.Id filtered
                ? filtered
                : id;
    }

    /** Like {@link #of}, but empty if the filters deny the id. */
    static Optional<Meter.Id> unlessDenied(MeterRegistry registry, Meter.Id id) {
        return Optional.of(of(registry, id))
                .filter(filtered -> ACCEPTANCE == null
                        || Boolean.TRUE.equals(ReflectionUtils.invokeMethod(ACCEPTANCE, registry, filtered)));
    }

    /**
     * Returns what a composite's members make of an id that it has filtered, or for any other registry just that id. Boot gives
     * {@code MeterFilter} beans only to the members.
     */
    static Set<Meter.Id> inMembers(MeterRegistry registry, Meter.Id filtered) {
        Set<Meter.Id> ids = registry instanceof CompositeMeterRegistry
                ? HistogramExport.leavesOf(registry)
                        .map(member -> of(member, filtered))
                        .collect(Collectors.toSet())
                : Set.of();
        return ids.isEmpty() ? Set.of(filtered) : ids;
    }
}
