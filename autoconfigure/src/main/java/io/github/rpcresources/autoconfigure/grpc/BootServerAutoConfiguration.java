package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Spi;
import io.grpc.ServerBuilder;
import io.grpc.ServerInterceptor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.ServerBuilderCustomizer;
import org.springframework.grpc.server.lifecycle.GrpcServerStartedEvent;
import org.springframework.grpc.server.service.GrpcServiceConfigurer;
import org.springframework.grpc.server.service.GrpcServiceSpec;

/**
 * Wires the servers of Spring gRPC, under its own starter or Boot's. Before 0.9, which brought {@link GrpcServiceSpec}, its
 * hooks were different.
 */
@AutoConfiguration(
        after = GrpcResourcesAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.grpc.server.autoconfigure.GrpcServerAutoConfiguration",
            "org.springframework.grpc.autoconfigure.server.GrpcServerAutoConfiguration"
        })
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnClass({ServerBuilderCustomizer.class, GrpcServiceSpec.class})
@ConditionalOnBean(StartedServers.class)
public final class BootServerAutoConfiguration {
    private final GrpcResources grpc;
    private final ServerHooks hooks;

    BootServerAutoConfiguration(GrpcResources grpc, WiredResources resources) {
        this.grpc = grpc;
        this.hooks =
                new ServerHooks("Spring gRPC", grpc, Spi.of(resources.get()).wiring());
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> rpcResourcesBootServerCustomizer() {
        return hooks::track;
    }

    @Bean
    <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> rpcResourcesBootServerExecutor(ExecutorHooks executors) {
        return new ExecutorCustomizer<>(executors);
    }

    private record ExecutorCustomizer<T extends ServerBuilder<T>>(ExecutorHooks executors)
            implements ServerBuilderCustomizer<T>, ExecutorHooks.First {
        @Override
        public void customize(T builder) {
            executors.offerTo(builder);
        }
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
        return (service, factory) -> hooks.instrument(stock.configure(service, factory));
    }

    @Bean
    ApplicationListener<GrpcServerStartedEvent> rpcResourcesBootServerListener(StartedServers servers) {
        return event -> servers.add(event.getServer());
    }
}
