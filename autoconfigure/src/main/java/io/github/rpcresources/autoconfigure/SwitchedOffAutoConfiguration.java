package io.github.rpcresources.autoconfigure;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.internal.ConditionalOnSwitch;
import io.github.rpcresources.autoconfigure.internal.PropertiesReader;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.autoconfigure.live.SettingOverride;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;

/**
 * With {@code rpc-resources.enabled=false}, keeps the beans that an app may have come to depend on, and hooks into nothing.
 * They are made only if the app asks for them, so one that does not has no thread of ours.
 */
@AutoConfiguration
@ConditionalOnSwitch(value = "enabled", on = false)
public final class SwitchedOffAutoConfiguration {
    private static final String WIRED = "rpcResourcesWired";

    SwitchedOffAutoConfiguration() {}

    private static RpcResources build(Environment environment, ObjectProvider<TaskDecorator> decorators) {
        return RpcResourcesAutoConfiguration.start(
                new PropertiesReader(environment).readExecutor().switchedOff(), decorators);
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    RpcResources rpcResources(Environment environment, ObjectProvider<TaskDecorator> decorators) {
        return build(environment, decorators);
    }

    @Bean(WIRED)
    @Lazy
    WiredResources wired(RpcResources resources, ObjectProvider<TaskDecorator> decorators, ApplicationContext context) {
        return new WiredResources(resources, context, () -> build(context.getEnvironment(), decorators));
    }

    @Bean
    GracefulClose rpcResourcesGracefulClose(ConfigurableApplicationContext context) {
        Duration grace = new PropertiesReader(context.getEnvironment()).read(StarterKeys.SHUTDOWN_GRACE_PERIOD);
        return new GracefulClose(() -> {}, () -> closeWhatWasMade(context.getBeanFactory(), grace), context);
    }

    private static void closeWhatWasMade(ConfigurableListableBeanFactory beans, Duration grace) {
        if (beans.getSingleton(WIRED) instanceof WiredResources wired) {
            wired.close(grace);
            return;
        }
        for (String name : beans.getBeanNamesForType(RpcResources.class, false, false)) {
            if (beans.getSingleton(name) instanceof RpcResources resources) {
                resources.close(grace);
            }
        }
    }

    @Bean
    LiveSettings rpcResourcesLiveSettings() {
        return new NothingToOverride();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnSwitch(value = "enabled", on = false)
    @ConditionalOnClass(name = "io.grpc.ServerInterceptor")
    static class Grpc {
        @Bean
        @Lazy
        @ConditionalOnMissingBean
        GrpcResources grpcResources(WiredResources resources) {
            return GrpcResources.of(resources.get());
        }
    }

    private static final class NothingToOverride implements LiveSettings {
        @Override
        public List<SettingOverride> overrides() {
            return List.of();
        }

        @Override
        public List<Advice> override(Map<String, String> settings, Duration ttl, @Nullable String by) {
            return List.of(new Advice(
                    "rpc-resources.enabled",
                    "Nothing was overridden, since rpc-resources.enabled is false.",
                    "Set it to true, and restart.",
                    Map.of()));
        }

        @Override
        public boolean end(String key, @Nullable String by) {
            return false;
        }
    }
}
