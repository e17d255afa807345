package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Spi;
import io.grpc.ServerBuilder;
import io.grpc.ServerInterceptor;
import net.devh.boot.grpc.server.event.GrpcServerStartedEvent;
import net.devh.boot.grpc.server.interceptor.GlobalServerInterceptorConfigurer;
import net.devh.boot.grpc.server.interceptor.GrpcGlobalServerInterceptor;
import net.devh.boot.grpc.server.serverfactory.GrpcServerConfigurer;
import net.devh.boot.grpc.server.service.GrpcServiceDefinition;
import net.devh.boot.grpc.server.service.GrpcServiceDiscoverer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Wires the servers of net.devh's starter. */
@AutoConfiguration(
        after = GrpcResourcesAutoConfiguration.class,
        afterName = "net.devh.boot.grpc.server.autoconfigure.GrpcServerAutoConfiguration")
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnClass(GrpcServerConfigurer.class)
@ConditionalOnBean(StartedServers.class)
public final class NetDevhServerAutoConfiguration {
    private final GrpcResources grpc;
    private final ServerHooks hooks;

    NetDevhServerAutoConfiguration(GrpcResources grpc, WiredResources resources) {
        this.grpc = grpc;
        this.hooks = new ServerHooks("net.devh", grpc, Spi.of(resources.get()).wiring());
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    GrpcServerConfigurer rpcResourcesNetDevhServerConfigurer() {
        return hooks::track;
    }

    @Bean
    GrpcServerConfigurer rpcResourcesNetDevhServerExecutor(ExecutorHooks executors) {
        return new ExecutorConfigurer(executors);
    }

    private record ExecutorConfigurer(ExecutorHooks executors) implements GrpcServerConfigurer, ExecutorHooks.First {
        @Override
        public void accept(ServerBuilder<?> builder) {
            executors.offerTo(builder);
        }
    }

    /** Stands in where a transport skips the builder hooks, and passes on a call that is already tracked. */
    @Bean
    @GrpcGlobalServerInterceptor
    @Order(Ordered.HIGHEST_PRECEDENCE)
    ServerInterceptor rpcResourcesNetDevhFirstInterceptor() {
        return grpc.serverInterceptor();
    }

    /** As a bean of its own, the interceptor would come before those that other configurers add. */
    @Bean
    GlobalServerInterceptorConfigurer rpcResourcesNetDevhLastInterceptor() {
        return interceptors -> interceptors.add(grpc.admissionInterceptor());
    }

    @Bean
    @Primary
    @ConditionalOnSoleBean(GrpcServiceDiscoverer.class)
    GrpcServiceDiscoverer rpcResourcesNetDevhServiceDiscoverer(GrpcServiceDiscoverer stock) {
        return () -> stock.findGrpcServices().stream()
                .map(found -> new GrpcServiceDefinition(
                        found.getBeanName(), found.getBeanClazz(), hooks.instrument(found.getDefinition())))
                .toList();
    }

    @Bean
    ApplicationListener<GrpcServerStartedEvent> rpcResourcesNetDevhServerListener(StartedServers servers) {
        return event -> servers.add(event.getServer());
    }
}
