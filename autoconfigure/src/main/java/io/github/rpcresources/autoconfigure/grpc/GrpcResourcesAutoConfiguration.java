package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.ApplicationName;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.Wiring;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.spi.settings.Values;
import io.grpc.ServerInterceptor;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Makes the {@link GrpcResources} bean, which the stack adapters install and which an app may install by hand. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(ServerInterceptor.class)
@ConditionalOnBean(Settings.class)
public final class GrpcResourcesAutoConfiguration {
    GrpcResourcesAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    GrpcResources grpcResources(
            WiredResources resources, Settings settings, ResolverBeans resolvers, Environment environment) {
        Values values = settings.general();
        GrpcResources grpc =
                GrpcResources.of(resources.get()).withRetryPushback(values.get(StarterKeys.RETRY_PUSHBACK));
        String header = values.given(StarterKeys.PRIORITY_HEADER);
        if (header != null) {
            // Only callers that are trusted with the header are told the app's name.
            grpc = grpc.withPriorityHeader(header).withServerName(ApplicationName.in(environment));
        }
        String[] except = values.get(StarterKeys.PROPAGATE_EXCEPT).toArray(String[]::new);
        String forPriority = values.given(StarterKeys.PROPAGATE_PRIORITY);
        if (forPriority != null) {
            grpc = grpc.withPriorityPropagation(forPriority, except);
        }
        String forCaller = values.given(StarterKeys.PROPAGATE_CALLER);
        if (forCaller != null) {
            grpc = grpc.withCallerPropagation(forCaller, except);
        }
        return resolvers.addTo(grpc);
    }

    @Bean
    ResolverBeans rpcResourcesResolverBeans(ApplicationContext context) {
        return new ResolverBeans(context);
    }

    /** Boot never makes a bean of this type lazy. It asks for the wiring so that the resolvers have been promised. */
    @Bean
    SmartInitializingSingleton rpcResourcesResolverMaker(GrpcResources wiring, ResolverBeans resolvers) {
        return resolvers::make;
    }

    @Bean
    UnwiredServicesCheck rpcResourcesUnwiredServicesCheck(WiredResources resources, ApplicationContext context) {
        return new UnwiredServicesCheck(Spi.of(resources.get()).advice(), context);
    }

    @Bean
    ExecutorHooks rpcResourcesExecutorHooks(GrpcResources grpc, WiredResources resources, ApplicationContext context) {
        return new ExecutorHooks(grpc, Spi.of(resources.get()), context);
    }

    @Bean
    StartedServers rpcResourcesStartedServers(
            GrpcResources grpc,
            WiredResources resources,
            ApplicationContext context,
            ConfigurableListableBeanFactory beans) {
        Wiring wiring = Spi.of(resources.get()).wiring();
        wiring.unwrapExecutorsWith(
                executor -> executor instanceof ThreadPoolTaskExecutor pool ? pool.getThreadPoolExecutor() : executor);
        wiring.sizeThreadPoolsWith(new SpringThreadPools(beans));
        return new StartedServers(grpc, context);
    }
}
