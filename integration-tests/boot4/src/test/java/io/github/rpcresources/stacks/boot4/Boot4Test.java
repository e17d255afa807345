package io.github.rpcresources.stacks.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.stacks.Boot4App;
import io.github.rpcresources.stacks.SpringStackContract;
import io.grpc.Channel;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

class Boot4Test extends SpringStackContract {
    private Channel channel;

    Boot4Test() {
        super(App.class);
    }

    @Override
    protected Channel channel() {
        if (channel == null) {
            channel = Boot4App.channelTo(context());
        }
        return channel;
    }

    @Test
    void callThatWaitedResumesOnTheAppsOwnExecutor() {
        Waiters waiters = queueBehindAHolder(name -> Thread.currentThread().getName(), "guest");

        assertThat(waiters.replies()).hasSize(2).allMatch(thread -> thread.startsWith("own-grpc-"));
    }

    @Import(Boot4App.class)
    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class App {
        @Bean
        GrpcServerExecutorProvider grpcExecutor() {
            Executor executor = new SimpleAsyncTaskExecutor("own-grpc-");
            return () -> executor;
        }
    }
}
