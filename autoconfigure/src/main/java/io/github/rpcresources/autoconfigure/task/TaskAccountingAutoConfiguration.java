package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.settings.Settings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;

/** Keeps work that an RPC hands to Boot's {@code applicationTaskExecutor} billed to that RPC. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
@ConditionalOnSwitch("cpu.enabled")
public final class TaskAccountingAutoConfiguration {
    TaskAccountingAutoConfiguration() {}

    @Bean
    static TaskAccounting rpcResourcesTaskAccounting(ObjectProvider<WiredResources> resources) {
        return new TaskAccounting(resources);
    }
}
