package io.github.rpcresources.autoconfigure.observation;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;

/** Tells ahead-of-time compilation what {@link MicrometerInternals} and {@link HandlerKind} look at. */
final class ObservationRuntimeHints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        for (String type : List.of(
                MicrometerInternals.SIMPLE_OBSERVATION,
                MicrometerInternals.TRACING_AWARE_HANDLER,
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
