package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.compat.MvcAttributes;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import jakarta.servlet.DispatcherType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.context.WebApplicationContext;

/** Puts HTTP requests in the server's slot pool. The filter comes last, and so after Spring Security at any order. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
public final class HttpAdmissionAutoConfiguration {
    private static final String FILTER = "rpcResourcesAdmissionFilter";

    HttpAdmissionAutoConfiguration() {}

    @Bean
    HttpSettingsCheck rpcResourcesHttpSettingsCheck(
            WiredResources resources, PropertiesInForce properties, ApplicationContext context) {
        return new HttpSettingsCheck(
                Spi.of(resources.get()).advice(),
                properties::get,
                context.getEnvironment(),
                context.containsLocalBean(FILTER),
                context.getBeanNamesForType(HttpPriorityResolver.class, true, false).length > 0);
    }

    private static HttpAdmission admission(
            WiredResources resources, Settings settings, ActuatorRequests actuator, ApplicationContext context) {
        Spi spi = Spi.of(resources.get());
        var routes = new RouteTable(spi.calls().routes()::setLimits);
        context.getBean(PropertiesInForce.class).watchRoutes(routes::configure);
        HttpCallerResolver callerResolver =
                context.getBeanProvider(HttpCallerResolver.class).getIfAvailable();
        spi.wiring().noteHttpAdmission(callerResolver != null);
        return new HttpAdmission(
                spi,
                context.getBean(HttpAccountingAutoConfiguration.ACCOUNTING, HttpAccounting.class),
                routes,
                actuator,
                settings.general().given(StarterKeys.HTTP_PRIORITY_HEADER),
                new RequestResolvers(
                        spi,
                        callerResolver,
                        context.getBeanProvider(HttpPriorityResolver.class).getIfAvailable()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication
    @ConditionalOnSwitch("http.admission")
    @ConditionalOnBean(Settings.class)
    static class EitherStack {
        @Bean
        ActuatorRequests rpcResourcesActuatorRequests(ApplicationContext context) {
            return new ActuatorRequests(context);
        }
    }

    /** A management server on its own port does not get this context's servlet filters. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnSwitch("http.admission")
    @ConditionalOnBean(Settings.class)
    static class Servlets {
        @Bean
        FilterRegistrationBean<ClientWatchFilter> rpcResourcesClientWatchFilter() {
            var registration = new FilterRegistrationBean<>(new ClientWatchFilter());
            registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
            return registration;
        }

        @Bean(FILTER)
        FilterRegistrationBean<ServletAdmissionFilter> servletFilter(
                WiredResources resources, Settings settings, ActuatorRequests actuator, ApplicationContext context) {
            Spi.of(resources.get()).advice().add(Topic.RUNNING, MvcAttributes.PROBE);
            var threads = new ContainerThreads(context.getEnvironment());
            if (context instanceof WebApplicationContext web) {
                Spi.of(resources.get()).advice().add(Topic.SETUP, new ContainerThreadsCheck(threads, web));
            }
            var registration = new FilterRegistrationBean<>(new ServletAdmissionFilter(
                    admission(resources, settings, actuator, context),
                    threads,
                    ServletKinds.MVC_PRESENT ? new MvcCors(context) : null));
            registration.setOrder(Ordered.LOWEST_PRECEDENCE);
            // Boot registers the app's plain Filter beans, such as a CorsFilter, after this one of the same order.
            registration.setMatchAfter(true);
            registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
            return registration;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(
            name = {ContainerThreads.JETTY_VIRTUAL_POOL, "org.springframework.boot.web.server.WebServerFactory"})
    @ConditionalOnSwitch("http.admission")
    @ConditionalOnBean(Settings.class)
    static class Jetty {
        @Bean
        JettySelectors rpcResourcesJettySelectors(Settings settings) {
            return new JettySelectors(settings);
        }
    }

    /** A management server on its own port does get this context's web filters, but has a context of its own. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnSwitch("http.admission")
    @ConditionalOnBean(Settings.class)
    static class WebFlux {
        @Bean
        WebFluxCors rpcResourcesWebFluxCors(ApplicationContext context) {
            return new WebFluxCors(context);
        }

        @Bean(FILTER)
        ReactiveAdmissionFilter webFilter(
                WebFluxCors cors,
                WiredResources resources,
                Settings settings,
                ActuatorRequests actuator,
                ApplicationContext context) {
            return new ReactiveAdmissionFilter(
                    admission(resources, settings, actuator, context),
                    Spi.of(resources.get()).threads(),
                    cors,
                    exchange -> actuator.haveOwnPort() && !context.equals(exchange.getApplicationContext()));
        }
    }
}
