package io.github.rpcresources.autoconfigure.live;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Makes the {@link LiveSettings} bean. Nothing outside the app can reach it, unless the admin endpoint is open. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnBean(Settings.class)
public final class LiveSettingsAutoConfiguration {
    LiveSettingsAutoConfiguration() {}

    @Bean
    LiveSettings rpcResourcesLiveSettings(WiredResources resources, PropertiesInForce properties) {
        Spi spi = Spi.of(resources.get());
        var live = new DefaultLiveSettings(properties, spi.threads(), spi.advice());
        spi.advice().add(Topic.RUNNING, facts -> live.advice());
        return live;
    }

    @Bean
    @ConditionalOnClass(name = RefreshCheck.EVENT)
    RefreshCheck rpcResourcesRefreshCheck(
            WiredResources resources, PropertiesInForce properties, Environment environment) {
        Advisor advisor = Spi.of(resources.get()).advice();
        var check = new RefreshCheck(environment, properties, advisor);
        advisor.add(Topic.SETUP, facts -> check.advice());
        return check;
    }
}
