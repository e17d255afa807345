package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.PropertiesMapper;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.autoconfigure.internal.WiredTransports;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Spi;
import io.grpc.ServerInterceptor;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Makes the {@link GrpcResources} bean, which the stack adapters install and which an app may install by hand. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(ServerInterceptor.class)
@ConditionalOnBean(PropertiesMapper.class)
public final class GrpcResourcesAutoConfiguration {
    GrpcResourcesAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    GrpcResources grpcResources(
            WiredResources resources, PropertiesMapper settings, ResolverBeans resolvers, Environment environment) {
        RpcResourcesProperties.Slots slots = settings.properties().slots();
        GrpcResources grpc = GrpcResources.of(resources.get()).withRetryPushback(slots.retryPushback());
        String header = slots.priorityHeader();
        if (header != null && !header.isEmpty()) {
            // Only callers that are trusted with the header are told the app's name.
            grpc = grpc.withPriorityHeader(header).withServerName(applicationName(environment));
        }
        String outgoing = slots.propagatePriority();
        if (outgoing != null && !outgoing.isEmpty()) {
            grpc = grpc.withPriorityPropagation(
                    outgoing, slots.propagateExcept().toArray(String[]::new));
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
    UnwiredServicesCheck rpcResourcesUnwiredServicesCheck(
            WiredResources resources, WiredTransports transports, ApplicationContext context) {
        return new UnwiredServicesCheck(Spi.of(resources.get()).advice(), transports, context);
    }

    /** Unlike {@code getProperty}, this does not throw for a placeholder that cannot be resolved. */
    private static String applicationName(Environment environment) {
        return environment.resolvePlaceholders("${spring.application.name:}");
    }

    @Bean
    StartedServers rpcResourcesStartedServers(GrpcResources grpc, ApplicationContext context) {
        return new StartedServers(grpc, context);
    }
}
