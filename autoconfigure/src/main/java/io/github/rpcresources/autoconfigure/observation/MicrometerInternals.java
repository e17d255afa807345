package io.github.rpcresources.autoconfigure.observation;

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
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Map;
import org.springframework.util.ClassUtils;

/**
 * Reads the private fields of Micrometer that have no getter, and writes none. If one is missing, the class fails to
 * initialize, and its callers leave the observations as they are.
 */
final class MicrometerInternals {
    static final String SIMPLE_OBSERVATION = "io.micrometer.observation.SimpleObservation";
    static final String TRACING_AWARE_HANDLER = "io.micrometer.tracing.handler.TracingAwareMeterObservationHandler";

    private static final VarHandle HANDLERS =
            field(ClassUtils.resolveClassName(SIMPLE_OBSERVATION, Observation.class.getClassLoader()), "handlers");
    private static final VarHandle TAGS = field(Observation.Context.class, "lowCardinalityKeyValues");
    private static final VarHandle METER_REGISTRY = field(DefaultMeterObservationHandler.class, "meterRegistry");
    private static final VarHandle FILTERS = field(MeterRegistry.class, "filters");
    private static final VarHandle SERVER_REGISTRY = field(ObservationGrpcServerInterceptor.class, "registry");
    private static final VarHandle CLIENT_REGISTRY = field(ObservationGrpcClientInterceptor.class, "registry");
    private static final ClassValue<VarHandle> DELEGATE = new ClassValue<>() {
        @Override
        protected VarHandle computeValue(Class<?> type) {
            return field(type, "delegate");
        }
    };

    private MicrometerInternals() {}

    static ObservationRegistry registryOf(ObservationGrpcServerInterceptor interceptor) {
        return (ObservationRegistry) SERVER_REGISTRY.get(interceptor);
    }

    static ObservationRegistry registryOf(ObservationGrpcClientInterceptor interceptor) {
        return (ObservationRegistry) CLIENT_REGISTRY.get(interceptor);
    }

    static MeterRegistry registryOf(DefaultMeterObservationHandler handler) {
        return (MeterRegistry) METER_REGISTRY.get(handler);
    }

    /** Returns the handlers that accepted the observation, in the order in which it calls them. */
    @SuppressWarnings("unchecked") // The field's type is raw.
    static Collection<ObservationHandler<Observation.Context>> handlersOf(Observation observation) {
        return (Collection<ObservationHandler<Observation.Context>>) HANDLERS.get(observation);
    }

    /** Returns the handler that a {@link #TRACING_AWARE_HANDLER} passes events to. */
    @SuppressWarnings("unchecked") // It accepted the context.
    static ObservationHandler<Observation.Context> delegateOf(ObservationHandler<?> tracingAware) {
        return (ObservationHandler<Observation.Context>)
                DELEGATE.get(tracingAware.getClass()).get(tracingAware);
    }

    /** Returns the live map, which the public getter copies and sorts. */
    @SuppressWarnings("unchecked") // As the field is declared.
    static Map<String, KeyValue> tagsOf(Observation.Context context) {
        return (Map<String, KeyValue>) TAGS.get(context);
    }

    /** Returns an object that is replaced whenever a filter is added. */
    static Object filtersOf(MeterRegistry registry) {
        return FILTERS.getAcquire(registry);
    }

    private static VarHandle field(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).unreflectVarHandle(field);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot read the field " + name + " of " + owner.getName(), e);
        }
    }
}
