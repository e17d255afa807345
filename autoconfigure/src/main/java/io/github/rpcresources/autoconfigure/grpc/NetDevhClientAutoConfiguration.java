package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ManagedChannelBuilder;
import net.devh.boot.grpc.client.channelfactory.GrpcChannelConfigurer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Wires the channels of net.devh's starter. */
@AutoConfiguration(
        after = GrpcResourcesAutoConfiguration.class,
        beforeName = "net.devh.boot.grpc.client.autoconfigure.GrpcClientAutoConfiguration")
@ConditionalOnClass(GrpcChannelConfigurer.class)
@ConditionalOnBean(StartedServers.class)
public final class NetDevhClientAutoConfiguration {
    NetDevhClientAutoConfiguration() {}

    /**
     * The bean is looked up late, since this stack makes its channel factory while post-processors are being set up.
     */
    @Bean
    GrpcChannelConfigurer rpcResourcesNetDevhChannelConfigurer(ObjectProvider<GrpcResources> grpc) {
        return (builder, name) -> grpc.getObject().install(builder, name);
    }

    @Bean
    GrpcChannelConfigurer rpcResourcesNetDevhChannelExecutor(ObjectProvider<ExecutorHooks> executors) {
        return new ExecutorConfigurer(executors);
    }

    private record ExecutorConfigurer(ObjectProvider<ExecutorHooks> executors)
            implements GrpcChannelConfigurer, ExecutorHooks.First {
        @Override
        public void accept(ManagedChannelBuilder<?> builder, String name) {
            executors.getObject().offerTo(builder);
        }
    }
}
