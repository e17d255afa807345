package io.github.rpcresources.stacks.boot32;

import io.github.rpcresources.stacks.ObservationsContract;
import io.github.rpcresources.stacks.ObservedService;
import io.grpc.Channel;
import net.devh.boot.grpc.client.channelfactory.GrpcChannelFactory;
import net.devh.boot.grpc.client.inject.GrpcClient;
import net.devh.boot.grpc.server.config.GrpcServerProperties;
import net.devh.boot.grpc.server.service.GrpcService;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

class Boot32ObservationsTest extends ObservationsContract {
    Boot32ObservationsTest() {
        super(App.class);
    }

    @Override
    protected boolean hasMicrometer112() {
        return true;
    }

    @Override
    protected Channel channel(ConfigurableApplicationContext app) {
        // The address "self" would lead both apps to one server, since its resolver is global.
        return app.getBean(GrpcChannelFactory.class)
                .createChannel("static://127.0.0.1:"
                        + app.getBean(GrpcServerProperties.class).getPort());
    }

    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class App {
        /** Makes the stack create its client interceptors as early as it does in a real app. */
        @GrpcClient("work")
        Channel channel;

        @GrpcService
        ObservedService observed() {
            return new ObservedService();
        }
    }
}
