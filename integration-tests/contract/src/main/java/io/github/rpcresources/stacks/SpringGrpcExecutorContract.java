package io.github.rpcresources.stacks;

import io.grpc.Channel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.grpc.client.GrpcChannelBuilderCustomizer;
import org.springframework.grpc.server.ServerBuilderCustomizer;

/** The {@link ExecutorContract} on any version of Spring gRPC. */
public abstract class SpringGrpcExecutorContract extends ExecutorContract {
    protected SpringGrpcExecutorContract(Class<? extends BaseApp> beans) {
        super(beans);
    }

    @Override
    protected final Channel channel(ConfigurableApplicationContext app) {
        return Boot4App.channelTo(app);
    }

    @EnableAutoConfiguration
    public static class BaseApp {
        @Bean
        WorkService work() {
            return new WorkService();
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> first(Choices choices) {
            return choices.first::accept;
        }

        @Bean
        <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> last(Choices choices) {
            return choices.last::accept;
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        <T extends ManagedChannelBuilder<T>> GrpcChannelBuilderCustomizer<T> channels(Choices choices) {
            return (target, channel) -> choices.channel.accept(channel);
        }
    }
}
