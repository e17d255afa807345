package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.AppliedSettings;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.PropertiesMapper;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.internal.Engine;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Publishes the {@code rpcresources} endpoint, if the app exposes it. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(PropertiesMapper.class)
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
            RpcResourcesEndpoint figures,
            WiredResources resources,
            PropertiesInForce properties,
            ObjectProvider<PathMappedEndpoints> endpoints) {
        return new RpcResourcesPage(
                figures, Engine.of(resources.get()), new AppliedSettings(properties), new EndpointPaths(endpoints));
    }
}
