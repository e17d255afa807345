package io.github.rpcresources.autoconfigure.compat;

import io.github.rpcresources.spi.Probe;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.reflect.Method;
import org.springframework.util.ReflectionUtils;

/**
 * Asks a registry what its filters make of an id. Micrometer has no public way to do that without registering it. If the
 * probe fails, the filters seem to accept every id as it is.
 */
public final class MeterFilters {
    public static final Probe<Methods> PROBE = Probe.of(
            "Micrometer",
            "Meter filters will not apply to our Prometheus histograms, and Micrometer may warn of meters that a filter merges",
            () -> new Methods(method("getMappedId"), method("accept")));

    private MeterFilters() {}

    private static Method method(String name) throws NoSuchMethodException {
        Method method = MeterRegistry.class.getDeclaredMethod(name, Meter.Id.class);
        method.setAccessible(true);
        return method;
    }

    public static Meter.Id map(MeterRegistry registry, Meter.Id id) {
        Methods methods = PROBE.found();
        return methods != null && ReflectionUtils.invokeMethod(methods.mapping, registry, id) instanceof Meter.Id mapped
                ? mapped
                : id;
    }

    public static boolean accept(MeterRegistry registry, Meter.Id mapped) {
        Methods methods = PROBE.found();
        return methods == null
                || Boolean.TRUE.equals(ReflectionUtils.invokeMethod(methods.acceptance, registry, mapped));
    }

    record Methods(Method mapping, Method acceptance) {}
}
