package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.SwitchedOffAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.PropertiesReader;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Publishes each configured task group as a bean of its name, for {@code @Async("name")} and {@code @Qualifier}. */
@AutoConfiguration(after = {RpcResourcesAutoConfiguration.class, SwitchedOffAutoConfiguration.class})
@ConditionalOnBean(WiredResources.class)
public final class TaskGroupsAutoConfiguration {
    TaskGroupsAutoConfiguration() {}

    @Bean
    static TaskGroupRegistrar rpcResourcesTaskGroupRegistrar(Environment environment) {
        return new TaskGroupRegistrar(new PropertiesReader(environment).readGroupNames());
    }
}
