package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.AppliedSettings;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Publishes the {@code rpcresources} endpoint, if the app exposes it. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(Settings.class)
public final class RpcResourcesEndpointAutoConfiguration {
    RpcResourcesEndpointAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnAvailableEndpoint
    RpcResourcesEndpoint rpcResourcesEndpoint(WiredResources resources) {
        return new RpcResourcesEndpoint(resources.get());
    }

    @Bean
    @ConditionalOnBean(RpcResourcesEndpoint.class)
    @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
    RpcResourcesPage rpcResourcesPage(
            RpcResourcesEndpoint endpoint,
            WiredResources resources,
            PropertiesInForce properties,
            ObjectProvider<PathMappedEndpoints> endpoints,
            ApplicationContext context) {
        return new RpcResourcesPage(
                endpoint,
                Spi.of(resources.get()),
                new AppliedSettings(properties),
                new EndpointPaths(endpoints),
                context);
    }

    /** Boot ignores an {@code access} property before 3.4, and the admin endpoint is only ever opened by its own. */
    @Bean
    @ConditionalOnMissingClass("org.springframework.boot.actuate.endpoint.Access")
    SmartInitializingSingleton rpcResourcesAdminVersionCheck(WiredResources resources, Environment environment) {
        String access = "management.endpoint." + AdminEndpoint.ID + ".access";
        var advice = new Advice(
                access,
                access + " has no effect, since the admin endpoint needs Spring Boot 3.4.",
                "Upgrade, or change settings through the LiveSettings bean.",
                Map.of());
        return () -> {
            if (!environment.getProperty(access, "none").strip().equalsIgnoreCase("none")) {
                Spi.of(resources.get()).advice().add(Topic.SETUP, facts -> List.of(advice));
            }
        };
    }
}
