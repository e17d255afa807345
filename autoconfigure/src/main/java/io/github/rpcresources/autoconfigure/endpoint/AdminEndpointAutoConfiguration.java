package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.PropertiesMapper;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.internal.Engine;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Publishes the {@code rpcresourcesadmin} endpoint, if the app exposes it and has opened it by its own property. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(PropertiesMapper.class)
public final class AdminEndpointAutoConfiguration {
    AdminEndpointAutoConfiguration() {}

    @Bean
    @Conditional(OpenedByName.class)
    @ConditionalOnAvailableEndpoint
    AdminEndpoint rpcResourcesAdminEndpoint(WiredResources resources) {
        return new AdminEndpoint(Engine.of(resources.get()).profiler());
    }

    /** Boot lets a global default override an endpoint's own, and nobody who set one meant it for this endpoint. */
    static final class OpenedByName extends SpringBootCondition {
        private static final String ACCESS = "management.endpoint." + AdminEndpoint.ID + ".access";

        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Access access = Binder.get(context.getEnvironment())
                    .bind(ACCESS, Access.class)
                    .orElse(Access.NONE);
            return new ConditionOutcome(access != Access.NONE, ACCESS + " is " + access);
        }
    }
}
