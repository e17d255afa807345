package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Spi;
import io.grpc.ServerBuilder;
import io.grpc.ServerInterceptor;
import org.lognet.springboot.grpc.GRpcGlobalInterceptor;
import org.lognet.springboot.grpc.GRpcServerBuilderConfigurer;
import org.lognet.springboot.grpc.context.GRpcServerInitializedEvent;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Wires the servers of LogNet's starter. It has no hook on service discovery, so request parsing is not billed. */
@AutoConfiguration(
        after = GrpcResourcesAutoConfiguration.class,
        afterName = "org.lognet.springboot.grpc.autoconfigure.GRpcAutoConfiguration")
@ConditionalOnClass(GRpcServerBuilderConfigurer.class)
@ConditionalOnBean(StartedServers.class)
public final class LogNetServerAutoConfiguration {
    static final String ADMISSION = "rpcResourcesLogNetLastInterceptor";

    private final GrpcResources grpc;
    private final ServerHooks hooks;

    LogNetServerAutoConfiguration(GrpcResources grpc, WiredResources resources) {
        this.grpc = grpc;
        this.hooks = new ServerHooks("LogNet", grpc, Spi.of(resources.get()).wiring());
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    GRpcServerBuilderConfigurer rpcResourcesLogNetServerConfigurer() {
        return new GRpcServerBuilderConfigurer() {
            @Override
            public void configure(ServerBuilder<?> builder) {
                hooks.track(builder);
            }
        };
    }

    @Bean
    GRpcServerBuilderConfigurer rpcResourcesLogNetServerExecutor(ExecutorHooks executors) {
        return new ExecutorConfigurer(executors);
    }

    private static final class ExecutorConfigurer extends GRpcServerBuilderConfigurer implements ExecutorHooks.First {
        private final ExecutorHooks executors;

        ExecutorConfigurer(ExecutorHooks executors) {
            this.executors = executors;
        }

        @Override
        public void configure(ServerBuilder<?> builder) {
            executors.offerTo(builder);
        }
    }

    @Bean(ADMISSION)
    @GRpcGlobalInterceptor
    @Order(Ordered.LOWEST_PRECEDENCE)
    ServerInterceptor rpcResourcesLogNetLastInterceptor() {
        return grpc.admissionInterceptor();
    }

    @Bean
    LogNetOrderCheck rpcResourcesLogNetOrderCheck(WiredResources resources, ApplicationContext context) {
        return new LogNetOrderCheck(Spi.of(resources.get()).advice(), context);
    }

    @Bean
    ApplicationListener<GRpcServerInitializedEvent> rpcResourcesLogNetServerListener(StartedServers servers) {
        return event -> {
            servers.add(event.getServer());
            // Too late to replace the services, but this still lists their methods before any call.
            event.getServer().getServices().forEach(grpc::instrument);
        };
    }
}
