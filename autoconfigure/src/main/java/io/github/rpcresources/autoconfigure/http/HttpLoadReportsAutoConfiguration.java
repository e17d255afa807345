package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import jakarta.servlet.DispatcherType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;

/** Puts the server's load on HTTP responses. The filter comes first, so that refusals and Spring Security's answers have it too. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
@ConditionalOnSwitch("load-reports.enabled")
@Conditional(HttpAccountingAutoConfiguration.RequestsAreMeasured.class)
public final class HttpLoadReportsAutoConfiguration {
    HttpLoadReportsAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnBean(Settings.class)
    static class Servlets {
        @Bean
        FilterRegistrationBean<ServletLoadFilter> rpcResourcesLoadFilter(WiredResources resources) {
            var registration = new FilterRegistrationBean<>(
                    new ServletLoadFilter(Spi.of(resources.get()).calls()));
            registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
            registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
            return registration;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnBean(Settings.class)
    static class WebFlux {
        @Bean
        ReactiveLoadFilter rpcResourcesLoadWebFilter(WiredResources resources) {
            return new ReactiveLoadFilter(Spi.of(resources.get()).calls());
        }
    }
}
