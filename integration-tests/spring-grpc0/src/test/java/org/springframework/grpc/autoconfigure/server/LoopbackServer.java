package org.springframework.grpc.autoconfigure.server;

import io.grpc.netty.NettyServerBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.server.DefaultGrpcServerFactory;
import org.springframework.grpc.server.GrpcServerFactory;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;
import org.springframework.grpc.server.service.GrpcServiceConfigurer;
import org.springframework.grpc.server.service.GrpcServiceDiscoverer;

/**
 * A server on loopback, since this version's own listens on every address whatever its properties say. It is in this
 * package so that the stack's own code can apply the customizers.
 */
@Configuration(proxyBeanMethods = false)
public class LoopbackServer {
    @Bean
    GrpcServerFactory loopbackFactory(
            ServerBuilderCustomizers customizers, GrpcServiceDiscoverer services, GrpcServiceConfigurer configurer) {
        var factory = new DefaultGrpcServerFactory<NettyServerBuilder>("127.0.0.1:0", List.of(customizers::customize)) {
            @Override
            protected NettyServerBuilder newServerBuilder() {
                return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            }
        };
        for (var service : services.findServices()) {
            factory.addService(configurer.configure(service, factory));
        }
        return factory;
    }

    @Bean
    GrpcServerLifecycle loopbackLifecycle(GrpcServerFactory factory, ApplicationEventPublisher events) {
        return new GrpcServerLifecycle(factory, Duration.ofSeconds(30), events);
    }
}
