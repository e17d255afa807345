package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;

/**
 * Learns of jobs from Spring's observations, and tells observations about calls. Its handlers are no beans, and are added to the
 * app's registries last: the app's own then stay as they were, and a registry that has none stays switched off.
 */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(name = "io.micrometer.observation.Observation")
@ConditionalOnBean(Settings.class)
public final class CallObservationsAutoConfiguration {
    private static final String TRACING = "io.micrometer.tracing.handler.TracingObservationHandler";

    CallObservationsAutoConfiguration() {}

    /** Boot never makes a bean of this type lazy. */
    @Bean
    SmartInitializingSingleton rpcResourcesCallObservations(
            WiredResources resources, Settings settings, ApplicationContext context) {
        return () -> context.getBeansOfType(ObservationRegistry.class).values().stream()
                .filter(registry -> !registry.isNoop())
                .forEach(registry -> addTo(registry.observationConfig(), resources, settings));
    }

    private static void addTo(
            ObservationRegistry.ObservationConfig config, WiredResources resources, Settings settings) {
        Calls calls = Spi.of(resources.get()).calls();
        config.observationHandler(new JobObservations(calls));
        if (isPresent(TRACING)) {
            CallSpans spans = spans(resources, settings);
            config.observationHandler(spans).observationFilter(spans);
        }
        if (isPresent("io.grpc.Status") && isPresent("io.micrometer.core.instrument.MeterRegistry")) {
            config.observationFilter(new StopStatuses(calls));
        }
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, CallObservationsAutoConfiguration.class.getClassLoader());
    }

    private static CallSpans spans(WiredResources resources, Settings settings) {
        return new CallSpans(Spi.of(resources.get()).calls(), settings.general().get(StarterKeys.SPANS));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnClass(name = TRACING)
    @ConditionalOnBean(Settings.class)
    static class WebFluxSpans {
        @Bean
        ReactiveSpanFilter rpcResourcesSpanWebFilter(WiredResources resources, Settings settings) {
            return new ReactiveSpanFilter(spans(resources, settings));
        }
    }
}
