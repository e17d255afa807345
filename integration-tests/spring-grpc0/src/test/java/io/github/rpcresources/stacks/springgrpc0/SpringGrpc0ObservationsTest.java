package io.github.rpcresources.stacks.springgrpc0;

import io.github.rpcresources.stacks.Boot4App;
import io.github.rpcresources.stacks.ObservationsContract;
import io.github.rpcresources.stacks.ObservedService;
import io.grpc.Channel;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.grpc.autoconfigure.server.LoopbackServer;

class SpringGrpc0ObservationsTest extends ObservationsContract {
    SpringGrpc0ObservationsTest() {
        super(App.class);
    }

    @Override
    protected Channel channel(ConfigurableApplicationContext app) {
        return Boot4App.channelTo(app);
    }

    @EnableAutoConfiguration
    @Import(LoopbackServer.class)
    @Configuration(proxyBeanMethods = false)
    static class App {
        @Bean
        ObservedService observed() {
            return new ObservedService();
        }
    }
}
