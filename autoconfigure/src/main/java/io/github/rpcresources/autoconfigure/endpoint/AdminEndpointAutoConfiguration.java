package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.autoconfigure.live.LiveSettingsAutoConfiguration;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/** Publishes the {@code rpcresourcesadmin} endpoint, if the app exposes it and has opened it by its own property. */
@AutoConfiguration(after = LiveSettingsAutoConfiguration.class)
@ConditionalOnClass({ConditionalOnAvailableEndpoint.class, Access.class})
@ConditionalOnBean(Settings.class)
public final class AdminEndpointAutoConfiguration {
    AdminEndpointAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @Conditional(OpenedByName.class)
    @ConditionalOnBean(Settings.class)
    @ConditionalOnAvailableEndpoint(AdminEndpoint.class)
    static class Opened {
        @Bean
        AdminAccess rpcResourcesAdminAccess(ApplicationContext context) {
            return new AdminAccess(context);
        }

        @Bean
        AdminEndpoint rpcResourcesAdminEndpoint(WiredResources resources, LiveSettings live, AdminAccess access) {
            return new AdminEndpoint(live, Spi.of(resources.get()).control(), access);
        }

        @Bean
        @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.JMX)
        AdminJmxExtension rpcResourcesAdminJmxExtension(AdminEndpoint admin) {
            return new AdminJmxExtension(admin);
        }

        @Bean
        @ConditionalOnWebApplication
        @ConditionalOnAvailableEndpoint(value = AdminEndpoint.class, exposure = EndpointExposure.WEB)
        ProfileRequests rpcResourcesProfileRequests(
                WiredResources resources, AdminAccess access, ApplicationContext context) {
            return new ProfileRequests(Spi.of(resources.get()).control(), access, context);
        }

        @Bean
        @ConditionalOnWebApplication
        @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
        AdminWebExtension rpcResourcesAdminWebExtension(AdminEndpoint admin, ProfileRequests profiles) {
            return new AdminWebExtension(admin, profiles);
        }

        @Bean
        OpenWritesCheck rpcResourcesOpenWritesCheck(AdminAccess access, ApplicationContext context) {
            return new OpenWritesCheck(access, context);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(OpenedByName.class)
    @ConditionalOnClass(RequestBodyAdviceAdapter.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class OnMvc {
        @Bean
        AdminBodyAdvice rpcResourcesAdminBodyAdvice(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new AdminBodyAdvice(new EndpointPaths(endpoints));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(OpenedByName.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class OnWebFlux {
        @Bean
        AdminBodyFilter rpcResourcesAdminBodyFilter(
                ObjectProvider<PathMappedEndpoints> endpoints, ApplicationContext context) {
            return new AdminBodyFilter(new EndpointPaths(endpoints), context);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(OpenedByName.class)
    @ConditionalOnClass(
            name = {
                "org.springframework.security.web.csrf.CsrfToken",
                "org.springframework.web.servlet.handler.MappedInterceptor"
            })
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class OnSecuredMvc {
        @Bean
        MappedInterceptor rpcResourcesCsrfTokenInterceptor(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new MappedInterceptor(null, new CsrfTokenInterceptor(new EndpointPaths(endpoints)));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(OpenedByName.class)
    @ConditionalOnClass(name = "org.springframework.security.web.server.csrf.CsrfToken")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class OnSecuredWebFlux {
        @Bean
        CsrfTokenFilter rpcResourcesCsrfTokenFilter(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new CsrfTokenFilter(new EndpointPaths(endpoints));
        }
    }

    /** Boot lets a global default override an endpoint's own, and nobody who set one meant it for this endpoint. */
    static final class OpenedByName extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Access access = Binder.get(context.getEnvironment())
                    .bind(AdminAccess.KEY, Access.class)
                    .orElse(Access.NONE);
            return new ConditionOutcome(access != Access.NONE, AdminAccess.KEY + " is " + access);
        }
    }
}
