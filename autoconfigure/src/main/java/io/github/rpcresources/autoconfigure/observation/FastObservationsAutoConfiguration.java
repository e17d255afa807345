package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.compat.MicrometerInternals;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;

/** Makes Micrometer's gRPC observations cheap for each message of a stream. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(
        name = {
            "io.grpc.ServerInterceptor",
            "io.micrometer.observation.Observation",
            "io.micrometer.core.instrument.MeterRegistry"
        })
@ConditionalOnBean(Settings.class)
@ConditionalOnSwitch("metrics.fast-observations")
@ImportRuntimeHints(MicrometerInternals.Hints.class)
public final class FastObservationsAutoConfiguration {
    FastObservationsAutoConfiguration() {}

    @Bean
    static FastObservationsPostProcessor rpcResourcesFastObservations() {
        return new FastObservationsPostProcessor();
    }

    /** Boot never makes a bean of this type lazy. */
    @Bean
    SmartInitializingSingleton rpcResourcesObservationAdvice(
            FastObservationsPostProcessor observations, WiredResources resources) {
        return () -> observations.adviseThrough(Spi.of(resources.get()).advice());
    }
}
