package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.compat.MeterFilters;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Publishes a {@link MeterBinder}, which Boot binds to the app's registries. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(MeterBinder.class)
@ConditionalOnBean(Settings.class)
@ConditionalOnSwitch("metrics.enabled")
public final class RpcResourcesMetricsAutoConfiguration {
    RpcResourcesMetricsAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    RpcResourcesMetrics rpcResourcesMetrics(WiredResources resources) {
        Spi.of(resources.get()).advice().add(Topic.RUNNING, MeterFilters.PROBE);
        return new RpcResourcesMetrics(resources.get());
    }
}
