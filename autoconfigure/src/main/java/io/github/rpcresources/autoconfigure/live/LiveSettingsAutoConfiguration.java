package io.github.rpcresources.autoconfigure.live;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.PropertiesMapper;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.internal.Engine;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Makes the {@link LiveSettings} bean. Nothing outside the app can reach it, unless the admin endpoint is open. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(PropertiesMapper.class)
public final class LiveSettingsAutoConfiguration {
    LiveSettingsAutoConfiguration() {}

    @Bean
    LiveSettings rpcResourcesLiveSettings(WiredResources resources, PropertiesInForce properties) {
        Engine engine = Engine.of(resources.get());
        var live = new DefaultLiveSettings(properties, engine);
        engine.addAdvice(live::advice);
        return live;
    }

    @Bean
    @ConditionalOnClass(name = RefreshCheck.EVENT)
    RefreshCheck rpcResourcesRefreshCheck(
            WiredResources resources, PropertiesInForce properties, Environment environment) {
        var check = new RefreshCheck(environment, properties);
        Engine.of(resources.get()).addAdvice(check::advice);
        return check;
    }
}
