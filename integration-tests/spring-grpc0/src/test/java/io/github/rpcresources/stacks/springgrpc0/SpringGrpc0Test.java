package io.github.rpcresources.stacks.springgrpc0;

import io.github.rpcresources.stacks.SpringGrpcContract;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.grpc.autoconfigure.server.GrpcServerExecutorProvider;
import org.springframework.grpc.autoconfigure.server.LoopbackServer;

class SpringGrpc0Test extends SpringGrpcContract {
    SpringGrpc0Test() {
        super(App.class);
    }

    @Import(LoopbackServer.class)
    @Configuration(proxyBeanMethods = false)
    static class App extends BaseApp {
        @Bean
        GrpcServerExecutorProvider grpcExecutor() {
            return () -> executor;
        }
    }
}
