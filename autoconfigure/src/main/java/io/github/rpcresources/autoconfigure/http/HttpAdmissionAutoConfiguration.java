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
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.context.WebApplicationContext;

/**
 * Names the callers of HTTP requests, holds them to their caps and, with {@code http.admission}, puts them in the server's slot pool.
 * The filter comes last, and so after Spring Security at any order.
 */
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
                hasBean(context, HttpPriorityResolver.class),
                hasBean(context, HttpCallerResolver.class));
    }

    private static boolean hasBean(ApplicationContext context, Class<?> type) {
        return context.getBeanNamesForType(type, true, false).length > 0;
    }

    private static HttpAdmission withSlots(ApplicationContext context, Spi spi) {
        var routes = new RouteTable(spi.calls().routes()::setLimits);
        context.getBean(PropertiesInForce.class).watchRoutes(routes::configure);
        spi.wiring().noteHttpAdmission();
        return admission(
                context,
                spi,
                routes,
                new RequestResolvers(
                        spi,
                        context.getBeanProvider(HttpCallerResolver.class).getIfAvailable(),
                        context.getBeanProvider(HttpPriorityResolver.class).getIfAvailable()));
    }

    private static HttpAdmission withoutSlots(ApplicationContext context, Spi spi) {
        HttpCallerResolver resolver =
                context.getBeanProvider(HttpCallerResolver.class).getIfUnique();
        return admission(context, spi, null, new RequestResolvers(spi, resolver, null));
    }

    private static HttpAdmission admission(
            ApplicationContext context, Spi spi, @Nullable RouteTable routes, RequestResolvers resolvers) {
        return new HttpAdmission(
                spi,
                context.getBean(HttpAccountingAutoConfiguration.ACCOUNTING, HttpAccounting.class),
                routes,
                context.getBean(ActuatorRequests.class),
                context.getBean(Settings.class).general().given(StarterKeys.HTTP_PRIORITY_HEADER),
                resolvers);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication
    @Conditional(HttpAccountingAutoConfiguration.RequestsAreMeasured.class)
    @ConditionalOnBean(Settings.class)
    static class EitherStack {
        @Bean
        ActuatorRequests rpcResourcesActuatorRequests(Settings settings, ApplicationContext context) {
            return new ActuatorRequests(
                    context,
                    context.containsLocalBean(FILTER)
                            || settings.general().given(StarterKeys.CALLER_HEADER) != null
                            || BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, HttpCallerResolver.class)
                                            .length
                                    > 0);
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
                WiredResources resources, ApplicationContext context) {
            Spi.of(resources.get()).advice().add(Topic.RUNNING, MvcAttributes.PROBE);
            var threads = new ContainerThreads(context.getEnvironment());
            if (context instanceof WebApplicationContext web) {
                Spi.of(resources.get()).advice().add(Topic.SETUP, new ContainerThreadsCheck(threads, web));
            }
            return ServletAdmissionFilter.registration(withSlots(context, Spi.of(resources.get())), threads, context);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnSwitch(value = "http.admission", on = false)
    @Conditional(HttpAccountingAutoConfiguration.RequestsAreMeasured.class)
    @ConditionalOnBean(Settings.class)
    static class ServletsWithoutSlots {
        @Bean
        FilterRegistrationBean<ServletAdmissionFilter> rpcResourcesCallerFilter(
                WiredResources resources, ApplicationContext context) {
            return ServletAdmissionFilter.registration(
                    withoutSlots(context, Spi.of(resources.get())),
                    new ContainerThreads(context.getEnvironment()),
                    context);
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

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @Conditional(HttpAccountingAutoConfiguration.RequestsAreMeasured.class)
    @ConditionalOnBean(Settings.class)
    static class WebFlux {
        @Bean
        WebFluxCors rpcResourcesWebFluxCors(ApplicationContext context) {
            return new WebFluxCors(context);
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnSwitch("http.admission")
        @ConditionalOnBean(Settings.class)
        static class WithSlots {
            @Bean(FILTER)
            ReactiveAdmissionFilter webFilter(WebFluxCors cors, WiredResources resources, ApplicationContext context) {
                Spi spi = Spi.of(resources.get());
                return new ReactiveAdmissionFilter(withSlots(context, spi), spi.threads(), cors);
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnSwitch(value = "http.admission", on = false)
        @ConditionalOnBean(Settings.class)
        static class WithoutSlots {
            @Bean
            ReactiveAdmissionFilter rpcResourcesCallerWebFilter(
                    WebFluxCors cors, WiredResources resources, ApplicationContext context) {
                Spi spi = Spi.of(resources.get());
                return new ReactiveAdmissionFilter(withoutSlots(context, spi), spi.threads(), cors);
            }
        }
    }
}
