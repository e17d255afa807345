package io.github.rpcresources.autoconfigure.caps;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Has callers' caps hold for the whole fleet, if the app has a Bucket4j {@code ProxyManager}. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(name = "io.github.bucket4j.distributed.proxy.ProxyManager")
@ConditionalOnBean(Settings.class)
public final class FleetCapsAutoConfiguration {
    FleetCapsAutoConfiguration() {}

    @Bean
    FleetCaps rpcResourcesFleetCaps(
            WiredResources resources, ConfigurableListableBeanFactory beans, Environment environment) {
        return new FleetCaps(Spi.of(resources.get()), beans, environment);
    }
}
