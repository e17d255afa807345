package io.github.rpcresources.stacks.boot4;

import io.github.rpcresources.stacks.Boot4App;
import io.github.rpcresources.stacks.ObservationsContract;
import io.github.rpcresources.stacks.ObservedService;
import io.grpc.Channel;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

class Boot4ObservationsTest extends ObservationsContract {
    Boot4ObservationsTest() {
        super(App.class);
    }

    @Override
    protected Channel channel(ConfigurableApplicationContext app) {
        return Boot4App.channelTo(app);
    }

    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class App {
        @Bean
        ObservedService observed() {
            return new ObservedService();
        }
    }
}
