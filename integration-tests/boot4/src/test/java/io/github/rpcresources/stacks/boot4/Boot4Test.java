package io.github.rpcresources.stacks.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.SpringStackContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

class Boot4Test extends SpringStackContract {
    private Channel channel;

    Boot4Test() {
        super(App.class);
    }

    @Override
    protected Channel channel() {
        if (channel == null) {
            int port = context().getBean(GrpcServerLifecycle.class).getPort();
            channel = context().getBean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + port);
        }
        return channel;
    }

    @Override
    protected String reflectionService() {
        return "grpc.reflection.v1.ServerReflection";
    }

    @Test
    void callThatWaitedResumesOnTheAppsOwnExecutor() {
        Waiters waiters = queueBehindAHolder(name -> Thread.currentThread().getName(), "guest");

        assertThat(waiters.replies()).hasSize(2).allMatch(thread -> thread.startsWith("own-grpc-"));
    }

    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class App {
        @Bean
        WorkService work() {
            return new WorkService();
        }

        @Bean
        @GlobalServerInterceptor
        Authentication authentication() {
            return new Authentication();
        }

        @Bean
        GrpcServerExecutorProvider grpcExecutor() {
            Executor executor = new SimpleAsyncTaskExecutor("own-grpc-");
            return () -> executor;
        }
    }
}
