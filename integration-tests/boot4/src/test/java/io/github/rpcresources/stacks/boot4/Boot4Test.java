package io.github.rpcresources.stacks.boot4;

import io.github.rpcresources.stacks.SpringGrpcContract;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Covers {@code BootServerAutoConfiguration} and {@code BootClientAutoConfiguration}. */
class Boot4Test extends SpringGrpcContract {
    Boot4Test() {
        super(App.class);
    }

    @Configuration(proxyBeanMethods = false)
    static class App extends BaseApp {
        @Bean
        GrpcServerExecutorProvider grpcExecutor() {
            return () -> executor;
        }
    }
}
