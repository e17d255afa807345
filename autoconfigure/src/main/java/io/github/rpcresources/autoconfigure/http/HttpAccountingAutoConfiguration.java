package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import jakarta.servlet.DispatcherType;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletListenerRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.Ordered;

/** Bills HTTP requests to their routes. The filter comes first, so that the others are billed too. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
@ConditionalOnWebApplication
@Conditional(HttpAccountingAutoConfiguration.RequestsAreMeasured.class)
public final class HttpAccountingAutoConfiguration {
    static final String ACCOUNTING = "rpcResourcesHttpAccounting";

    HttpAccountingAutoConfiguration() {}

    @Bean(ACCOUNTING)
    HttpAccounting accounting(WiredResources resources, Settings settings) {
        Spi spi = Spi.of(resources.get());
        boolean billed = settings.general().get(StarterKeys.HTTP_ENABLED);
        if (billed) {
            spi.wiring().noteHttpAccounting();
        }
        return new HttpAccounting(spi.calls(), billed);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnBean(Settings.class)
    static class Servlets {
        @Bean
        FilterRegistrationBean<ServletAccountingFilter> rpcResourcesAccountingFilter(HttpAccounting accounting) {
            var registration = new FilterRegistrationBean<>(new ServletAccountingFilter(accounting));
            registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
            registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
            return registration;
        }

        @Bean
        ServletListenerRegistrationBean<ServletAccountingFilter> rpcResourcesHandlerListener(
                HttpAccounting accounting) {
            return new ServletListenerRegistrationBean<>(new ServletAccountingFilter(accounting));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnBean(Settings.class)
    static class WebFlux {
        @Bean
        ReactiveAccountingFilter rpcResourcesAccountingWebFilter(HttpAccounting accounting) {
            return new ReactiveAccountingFilter(accounting);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnSwitch("cpu.follow-async")
    @ConditionalOnBean(Settings.class)
    static class WebFluxResults {
        @Bean(autowireCandidate = false)
        StreamedResults rpcResourcesStreamedResults(ListableBeanFactory beans) {
            return new StreamedResults(beans);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnClass(name = "kotlinx.coroutines.reactor.MonoKt")
    @ConditionalOnSwitch("cpu.follow-async")
    @ConditionalOnBean(Settings.class)
    @ImportRuntimeHints(HandlerCoroutines.Hints.class)
    static class WebFluxCoroutines {
        @Bean(autowireCandidate = false)
        HandlerCoroutines rpcResourcesHandlerCoroutines(ListableBeanFactory beans) {
            return new HandlerCoroutines(beans);
        }

        @Bean
        ResumedAccountingFilter rpcResourcesResumedAccountingFilter() {
            return new ResumedAccountingFilter();
        }
    }

    /** Admission charges callers what their requests cost, so it needs the filter too. */
    static final class RequestsAreMeasured extends AnyNestedCondition {
        RequestsAreMeasured() {
            super(ConfigurationPhase.PARSE_CONFIGURATION);
        }

        @ConditionalOnSwitch("http.enabled")
        static final class Billed {}

        @ConditionalOnSwitch("http.admission")
        static final class Admitted {}
    }
}
