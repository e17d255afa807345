package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.PropertiesMapper;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * Logs where the endpoint is, or what it lacks. It is apart from the endpoint's own configuration, which may be off.
 */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(PropertiesMapper.class)
public final class StartupLineAutoConfiguration {
    StartupLineAutoConfiguration() {}

    @Bean
    StartupLine rpcResourcesStartupLine(ApplicationContext context) {
        return new StartupLine(context);
    }
}
