package io.github.rpcresources.autoconfigure.compat;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.spi.Probe;
import io.micrometer.common.KeyValue;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/** Reads the fields of Micrometer's observations that have no getter, and writes none. Use it only if the probe passed. */
public final class MicrometerInternals {
    private static final String SIMPLE_OBSERVATION = "io.micrometer.observation.SimpleObservation";
    private static final String TRACING_AWARE = "io.micrometer.tracing.handler.TracingAwareMeterObservationHandler";

    public static final Probe<Fields> PROBE = Probe.of(
            "Micrometer",
            "rpc-resources.metrics.fast-observations does not apply, so each streamed message is observed at full cost",
            Fields::find);

    /** A record in a constant, so that the JIT compiler reads these as cheaply as any field. */
    private static final @Nullable Fields FIELDS = PROBE.found();

    private MicrometerInternals() {}

    private static Fields fields() {
        return requireNonNull(FIELDS, "the probe failed");
    }

    public static ObservationRegistry registryOf(ObservationGrpcServerInterceptor interceptor) {
        return (ObservationRegistry) fields().serverRegistry.get(interceptor);
    }

    public static ObservationRegistry registryOf(ObservationGrpcClientInterceptor interceptor) {
        return (ObservationRegistry) fields().clientRegistry.get(interceptor);
    }

    public static MeterRegistry registryOf(DefaultMeterObservationHandler handler) {
        return (MeterRegistry) fields().meterRegistry.get(handler);
    }

    /** Returns the handlers that accepted the observation, in the order in which it calls them. */
    @SuppressWarnings("unchecked") // The field's type is raw.
    public static Collection<ObservationHandler<Observation.Context>> handlersOf(Observation observation) {
        return (Collection<ObservationHandler<Observation.Context>>)
                fields().handlers.get(observation);
    }

    /** Returns whether this is Micrometer Tracing's wrapper round a meter handler. */
    public static boolean isTracingAware(Class<?> handler) {
        return handler.getName().equals(TRACING_AWARE);
    }

    /** Returns the handler that a {@linkplain #isTracingAware tracing-aware} one passes events to. */
    @SuppressWarnings("unchecked") // It accepted the context.
    public static ObservationHandler<Observation.Context> delegateOf(ObservationHandler<?> tracingAware) {
        return (ObservationHandler<Observation.Context>)
                requireNonNull(fields().delegate).get(tracingAware);
    }

    /** Returns the live map, which the public getter copies and sorts. */
    @SuppressWarnings("unchecked") // As the field is declared.
    public static Map<String, KeyValue> tagsOf(Observation.Context context) {
        return (Map<String, KeyValue>) fields().tags.get(context);
    }

    /** Returns an object that is replaced whenever a filter is added. */
    public static Object filtersOf(MeterRegistry registry) {
        return fields().filters.getAcquire(registry);
    }

    /** @param delegate null if the app has no tracing */
    record Fields(
            VarHandle handlers,
            VarHandle tags,
            VarHandle meterRegistry,
            VarHandle filters,
            VarHandle serverRegistry,
            VarHandle clientRegistry,
            @Nullable VarHandle delegate) {
        static Fields find() throws ReflectiveOperationException {
            ClassLoader loader = Observation.class.getClassLoader();
            return new Fields(
                    field(ClassUtils.forName(SIMPLE_OBSERVATION, loader), "handlers"),
                    field(Observation.Context.class, "lowCardinalityKeyValues"),
                    field(DefaultMeterObservationHandler.class, "meterRegistry"),
                    field(MeterRegistry.class, "filters"),
                    field(ObservationGrpcServerInterceptor.class, "registry"),
                    field(ObservationGrpcClientInterceptor.class, "registry"),
                    ClassUtils.isPresent(TRACING_AWARE, loader)
                            ? field(ClassUtils.forName(TRACING_AWARE, loader), "delegate")
                            : null);
        }

        private static VarHandle field(Class<?> owner, String name) throws ReflectiveOperationException {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
                    .unreflectVarHandle(owner.getDeclaredField(name));
        }
    }

    /** Tells ahead-of-time compilation of these fields, and of the public methods by which handlers are told apart. */
    public static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            for (String type : List.of(
                    SIMPLE_OBSERVATION,
                    TRACING_AWARE,
                    "io.micrometer.observation.Observation$Context",
                    "io.micrometer.core.instrument.MeterRegistry",
                    "io.micrometer.core.instrument.observation.DefaultMeterObservationHandler",
                    "io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor",
                    "io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor")) {
                hints.reflection()
                        .registerType(
                                TypeReference.of(type),
                                MemberCategory.DECLARED_FIELDS,
                                MemberCategory.INVOKE_PUBLIC_METHODS);
            }
        }
    }
}
