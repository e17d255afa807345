package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ServerBuilder;
import io.grpc.ServerInterceptor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.ServerBuilderCustomizer;
import org.springframework.grpc.server.lifecycle.GrpcServerStartedEvent;
import org.springframework.grpc.server.service.GrpcServiceConfigurer;

/** Wires the servers of Boot 4's own gRPC starter. */
@AutoConfiguration(
        after = GrpcResourcesAutoConfiguration.class,
        afterName = "org.springframework.boot.grpc.server.autoconfigure.GrpcServerAutoConfiguration")
@ConditionalOnClass({ServerBuilderCustomizer.class, GrpcServerExecutorProvider.class})
@ConditionalOnBean(StartedServers.class)
public final class BootServerAutoConfiguration {
    private final GrpcResources grpc;

    BootServerAutoConfiguration(GrpcResources grpc) {
        this.grpc = grpc;
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> rpcResourcesBootServerCustomizer() {
        return builder -> ServerBuilders.track(builder, grpc);
    }

    /** Stands in where a transport skips the builder hooks, and passes on a call that is already tracked. */
    @Bean
    @GlobalServerInterceptor
    @Order(Ordered.HIGHEST_PRECEDENCE)
    ServerInterceptor rpcResourcesBootFirstInterceptor() {
        return grpc.serverInterceptor();
    }

    @Bean
    @GlobalServerInterceptor
    @Order(Ordered.LOWEST_PRECEDENCE)
    ServerInterceptor rpcResourcesBootLastInterceptor() {
        return grpc.admissionInterceptor();
    }

    @Bean
    @Primary
    @ConditionalOnSoleBean(GrpcServiceConfigurer.class)
    GrpcServiceConfigurer rpcResourcesBootServiceConfigurer(GrpcServiceConfigurer stock) {
        return (service, factory) -> grpc.instrument(stock.configure(service, factory));
    }

    @Bean
    ApplicationListener<GrpcServerStartedEvent> rpcResourcesBootServerListener(StartedServers servers) {
        return event -> servers.add(event.getServer());
    }
}
