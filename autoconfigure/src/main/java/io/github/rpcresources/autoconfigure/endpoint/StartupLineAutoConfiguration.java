package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * Logs what was wired and where the endpoint is. It is apart from the endpoint's own configuration, which may be off.
 */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
public final class StartupLineAutoConfiguration {
    StartupLineAutoConfiguration() {}

    @Bean
    StartupLine rpcResourcesStartupLine(ApplicationContext context, WiredResources resources) {
        return new StartupLine(context, Spi.of(resources.get()));
    }
}
