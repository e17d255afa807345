package io.github.rpcresources.stacks.netdevh;

import io.github.rpcresources.stacks.ExecutorContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import net.devh.boot.grpc.client.channelfactory.GrpcChannelConfigurer;
import net.devh.boot.grpc.client.channelfactory.GrpcChannelFactory;
import net.devh.boot.grpc.server.config.GrpcServerProperties;
import net.devh.boot.grpc.server.serverfactory.GrpcServerConfigurer;
import net.devh.boot.grpc.server.service.GrpcService;
import org.junit.jupiter.api.Tag;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

@Tag("matrix")
class NetDevhExecutorTest extends ExecutorContract {
    NetDevhExecutorTest() {
        super(App.class);
    }

    @Override
    protected Channel channel(ConfigurableApplicationContext app) {
        return app.getBean(GrpcChannelFactory.class)
                .createChannel("static://127.0.0.1:"
                        + app.getBean(GrpcServerProperties.class).getPort());
    }

    @EnableAutoConfiguration
    static class App {
        @GrpcService
        WorkService work() {
            return new WorkService();
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        GrpcServerConfigurer first(Choices choices) {
            return choices.first::accept;
        }

        @Bean
        GrpcServerConfigurer last(Choices choices) {
            return choices.last::accept;
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        GrpcChannelConfigurer channels(Choices choices) {
            return (channel, name) -> choices.channel.accept(channel);
        }
    }
}
