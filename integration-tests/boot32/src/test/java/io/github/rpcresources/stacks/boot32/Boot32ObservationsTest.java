package io.github.rpcresources.stacks.boot32;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.stacks.ObservationsContract;
import io.github.rpcresources.stacks.ObservedApp;
import io.github.rpcresources.stacks.ObservedService;
import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.UnaryOperator;
import net.devh.boot.grpc.client.channelfactory.GrpcChannelFactory;
import net.devh.boot.grpc.client.inject.GrpcClient;
import net.devh.boot.grpc.server.config.GrpcServerProperties;
import net.devh.boot.grpc.server.serverfactory.GrpcServerConfigurer;
import net.devh.boot.grpc.server.service.GrpcService;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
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

    @Test
    void anObservationAroundTheStartOfACallDoesNotGetItsMessages() {
        try (var app = new ObservedApp(WithOuterObservation.class, this::channel, true)) {
            app.talk(ObservedService.Method.PLAIN, 5, UnaryOperator.identity());

            assertThat(app.meters().get("outer").timer().count()).isPositive();
            assertThat(app.meters().find("outer.sent").meters()).isEmpty();
            assertThat(app.meters().get("grpc.server.sent").counter().count()).isEqualTo(5);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class WithOuterObservation extends App {
        @Bean
        GrpcServerConfigurer outermost(ObservationRegistry observations) {
            return server -> server.intercept(new ServerInterceptor() {
                @Override
                public <Q, R> ServerCall.Listener<Q> interceptCall(
                        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                    return Observation.createNotStarted("outer", observations)
                            .observe(() -> next.startCall(call, headers));
                }
            });
        }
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
