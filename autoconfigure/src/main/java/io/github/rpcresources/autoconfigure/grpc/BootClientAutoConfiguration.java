package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ManagedChannelBuilder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.client.GrpcChannelBuilderCustomizer;

/** Wires the channels of Spring gRPC, under its own starter or Boot's. */
@AutoConfiguration(after = GrpcResourcesAutoConfiguration.class)
@ConditionalOnClass(GrpcChannelBuilderCustomizer.class)
@ConditionalOnBean(StartedServers.class)
public final class BootClientAutoConfiguration {
    BootClientAutoConfiguration() {}

    @Bean
    <T extends ManagedChannelBuilder<T>> GrpcChannelBuilderCustomizer<T> rpcResourcesBootChannelCustomizer(
            ObjectProvider<GrpcResources> grpc) {
        return (target, builder) -> grpc.getObject().install(builder, target);
    }

    @Bean
    <T extends ManagedChannelBuilder<T>> GrpcChannelBuilderCustomizer<T> rpcResourcesBootChannelExecutor(
            ObjectProvider<ExecutorHooks> executors) {
        return new ExecutorCustomizer<>(executors);
    }

    private record ExecutorCustomizer<T extends ManagedChannelBuilder<T>>(ObjectProvider<ExecutorHooks> executors)
            implements GrpcChannelBuilderCustomizer<T>, ExecutorHooks.First {
        @Override
        public void customize(String target, T builder) {
            executors.getObject().offerTo(builder);
        }
    }
}
