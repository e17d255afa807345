package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ServerInterceptor;
import net.devh.boot.grpc.server.event.GrpcServerStartedEvent;
import net.devh.boot.grpc.server.interceptor.GrpcGlobalServerInterceptor;
import net.devh.boot.grpc.server.serverfactory.GrpcServerConfigurer;
import net.devh.boot.grpc.server.service.GrpcServiceDefinition;
import net.devh.boot.grpc.server.service.GrpcServiceDiscoverer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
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
@ConditionalOnClass(GrpcServerConfigurer.class)
@ConditionalOnBean(StartedServers.class)
public final class NetDevhServerAutoConfiguration {
    private final GrpcResources grpc;

    NetDevhServerAutoConfiguration(GrpcResources grpc) {
        this.grpc = grpc;
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    GrpcServerConfigurer rpcResourcesNetDevhServerConfigurer() {
        return builder -> ServerBuilders.track(builder, grpc);
    }

    /** Stands in where a transport skips the builder hooks, and passes on a call that is already tracked. */
    @Bean
    @GrpcGlobalServerInterceptor
    @Order(Ordered.HIGHEST_PRECEDENCE)
    ServerInterceptor rpcResourcesNetDevhFirstInterceptor() {
        return grpc.serverInterceptor();
    }

    @Bean
    @GrpcGlobalServerInterceptor
    @Order(Ordered.LOWEST_PRECEDENCE)
    ServerInterceptor rpcResourcesNetDevhLastInterceptor() {
        return grpc.admissionInterceptor();
    }

    @Bean
    @Primary
    @ConditionalOnSoleBean(GrpcServiceDiscoverer.class)
    GrpcServiceDiscoverer rpcResourcesNetDevhServiceDiscoverer(GrpcServiceDiscoverer stock) {
        return () -> stock.findGrpcServices().stream()
                .map(found -> new GrpcServiceDefinition(
                        found.getBeanName(), found.getBeanClazz(), grpc.instrument(found.getDefinition())))
                .toList();
    }

    @Bean
    ApplicationListener<GrpcServerStartedEvent> rpcResourcesNetDevhServerListener(StartedServers servers) {
        return event -> servers.add(event.getServer());
    }
}
