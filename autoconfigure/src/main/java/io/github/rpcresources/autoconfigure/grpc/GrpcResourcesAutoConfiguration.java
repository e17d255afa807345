package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.PropertiesMapper;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.grpc.CallerResolver;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.grpc.PriorityResolver;
import io.grpc.ServerInterceptor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Makes the {@link GrpcResources} bean, which the stack adapters install and which an app may install by hand. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(ServerInterceptor.class)
@ConditionalOnBean(PropertiesMapper.class)
public final class GrpcResourcesAutoConfiguration {
    GrpcResourcesAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    GrpcResources grpcResources(
            WiredResources resources,
            PropertiesMapper settings,
            ObjectProvider<PriorityResolver> resolvers,
            ObjectProvider<CallerResolver> callerResolvers) {
        RpcResourcesProperties.Slots slots = settings.properties().slots();
        GrpcResources grpc = GrpcResources.of(resources.get()).withRetryPushback(slots.retryPushback());
        String header = slots.priorityHeader();
        if (header != null && !header.isEmpty()) {
            grpc = grpc.withPriorityHeader(header);
        }
        CallerResolver callers = callerResolvers.getIfAvailable();
        if (callers != null) {
            grpc = grpc.withCallerResolver(callers);
        }
        PriorityResolver resolver = resolvers.getIfAvailable();
        return resolver == null ? grpc : grpc.withPriorityResolver(resolver);
    }

    @Bean
    StartedServers rpcResourcesStartedServers(GrpcResources grpc, ApplicationContext context) {
        return new StartedServers(grpc, context);
    }
}
