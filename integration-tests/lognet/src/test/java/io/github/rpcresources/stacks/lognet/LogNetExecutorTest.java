package io.github.rpcresources.stacks.lognet;

import io.github.rpcresources.stacks.ExecutorContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.lognet.springboot.grpc.GRpcServerBuilderConfigurer;
import org.lognet.springboot.grpc.GRpcService;
import org.lognet.springboot.grpc.context.GRpcServerInitializedEvent;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

@Tag("matrix")
class LogNetExecutorTest extends ExecutorContract {
    LogNetExecutorTest() {
        super(App.class);
    }

    @Override
    protected Channel channel(ConfigurableApplicationContext app) {
        return app.getBean(App.class).channel;
    }

    @Override
    protected boolean hasClient() {
        return false;
    }

    @GRpcService
    static class Work extends WorkService {}

    @Import(Work.class)
    @EnableAutoConfiguration
    static class App {
        volatile ManagedChannel channel;

        @EventListener
        void onStart(GRpcServerInitializedEvent event) {
            channel = ManagedChannelBuilder.forAddress(
                            "127.0.0.1", event.getServer().getPort())
                    .usePlaintext()
                    .build();
        }

        @EventListener(ContextClosedEvent.class)
        void onClose() {
            channel.shutdownNow();
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        GRpcServerBuilderConfigurer first(Choices choices) {
            return configurer(choices.first);
        }

        @Bean
        GRpcServerBuilderConfigurer last(Choices choices) {
            return configurer(choices.last);
        }

        private static GRpcServerBuilderConfigurer configurer(Consumer<ServerBuilder<?>> choice) {
            return new GRpcServerBuilderConfigurer() {
                @Override
                public void configure(ServerBuilder<?> server) {
                    choice.accept(server);
                }
            };
        }
    }
}
