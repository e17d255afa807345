package io.github.rpcresources.autoconfigure.observation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.autoconfigure.Apps;
import io.grpc.ClientInterceptor;
import io.grpc.ServerInterceptor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Covers {@code FastObservationsPostProcessor}. */
@ExtendWith(OutputCaptureExtension.class)
class FastObservationsAutoConfigurationTest {
    private final ObservationRegistry registry = ObservationRegistry.create();
    private final ApplicationContextRunner bare = Apps.with(FastObservationsAutoConfiguration.class);
    private final ApplicationContextRunner observed = bare.withBean(
                    ServerInterceptor.class, () -> new ObservationGrpcServerInterceptor(registry))
            .withBean(ClientInterceptor.class, () -> new ObservationGrpcClientInterceptor(registry));

    @Test
    void wrapsBothInterceptorsEvenWithOurOwnMetersOff() {
        observed.withPropertyValues("rpc-resources.metrics.enabled=false").run(app -> {
            assertThat(app).getBean(ServerInterceptor.class).isInstanceOf(FastServerInterceptor.class);
            assertThat(app).getBean(ClientInterceptor.class).isInstanceOf(FastClientInterceptor.class);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"rpc-resources.metrics.fast-observations=false", "rpc-resources.enabled=false"})
    void leavesThemWhenSwitchedOff(String setting) {
        observed.withPropertyValues(setting).run(app -> {
            assertThat(app.getBean(ServerInterceptor.class))
                    .isExactlyInstanceOf(ObservationGrpcServerInterceptor.class);
            assertThat(app.getBean(ClientInterceptor.class))
                    .isExactlyInstanceOf(ObservationGrpcClientInterceptor.class);
        });
    }

    @ParameterizedTest
    @ValueSource(classes = {ServerInterceptor.class, MeterRegistry.class, Observation.class})
    void isAbsentWithoutAClassThatItNeeds(Class<?> missing) {
        bare.withClassLoader(new FilteredClassLoader(missing))
                .run(app -> assertThat(app).hasNotFailed().doesNotHaveBean(FastObservationsPostProcessor.class));
    }

    @Test
    void leavesTheAppsSubclassOfAnInterceptorAndSaysSo(CapturedOutput output) {
        ServerInterceptor own = new ObservationGrpcServerInterceptor(registry) {};

        bare.withBean("own", ServerInterceptor.class, () -> own)
                .run(app -> assertThat(app.getBean("own")).isSameAs(own));

        assertThat(output).contains("fast-observations does not apply to the bean own");
    }
}
