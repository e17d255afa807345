package io.github.rpcresources.autoconfigure.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Asks a registry what its filters make of an id. Micrometer has no public way to do that without registering it. */
final class FilteredIds {
    private static final @Nullable Method MAPPING = mapping();

    private FilteredIds() {}

    private static @Nullable Method mapping() {
        Method method = ReflectionUtils.findMethod(MeterRegistry.class, "getMappedId", Meter.Id.class);
        return method != null && method.trySetAccessible() ? method : null;
    }

    /** Returns the id as it is if this Micrometer cannot be asked. */
    static Meter.Id of(MeterRegistry registry, Meter.Id id) {
        return MAPPING != null && ReflectionUtils.invokeMethod(MAPPING, registry, id) instanceof Meter.Id filtered
                ? filtered
                : id;
    }
}
