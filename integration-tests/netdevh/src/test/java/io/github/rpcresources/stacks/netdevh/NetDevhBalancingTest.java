package io.github.rpcresources.stacks.netdevh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.StringValue;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.devh.boot.grpc.client.channelfactory.GrpcChannelConfigurer;
import net.devh.boot.grpc.client.channelfactory.GrpcChannelFactory;
import net.devh.boot.grpc.server.config.GrpcServerProperties;
import net.devh.boot.grpc.server.interceptor.GrpcGlobalServerInterceptor;
import net.devh.boot.grpc.server.service.GrpcService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** A client that is set up as the guide says, on the oldest grpc-java, hears the reports of the stack's own server. */
@Tag("matrix")
class NetDevhBalancingTest {
    @EnableAutoConfiguration
    static class App {
        @Bean
        GrpcChannelConfigurer weighted() {
            var policy = Map.of("weighted_round_robin", Map.of("blackoutPeriod", "0s", "weightUpdatePeriod", "0.2s"));
            return (channel, name) -> channel.defaultServiceConfig(Map.of("loadBalancingConfig", List.of(policy)));
        }

        /** Micrometer cannot observe a call whose authority is a list of addresses. */
        @Bean
        GrpcChannelConfigurer authority() {
            return (channel, name) -> channel.overrideAuthority("localhost");
        }

        @GrpcGlobalServerInterceptor
        ServerInterceptor shedding(@Value("${test.sheds}") boolean sheds) {
            return new ServerInterceptor() {
                @Override
                public <Q, R> ServerCall.Listener<Q> interceptCall(
                        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                    if (!sheds) {
                        return next.startCall(call, headers);
                    }
                    call.close(Status.RESOURCE_EXHAUSTED, new Metadata());
                    return new ServerCall.Listener<>() {};
                }
            };
        }

        @GrpcService
        WorkService work() {
            return new WorkService();
        }
    }

    private static ConfigurableApplicationContext start(boolean sheds) {
        return new SpringApplicationBuilder(App.class)
                .web(WebApplicationType.NONE)
                .run("--rpc-resources.load-reports.enabled=true", "--test.sheds=" + sheds);
    }

    private static String addressOf(ConfigurableApplicationContext app) {
        return "127.0.0.1:" + app.getBean(GrpcServerProperties.class).getPort();
    }

    @Test
    void aReplicaThatShedsLosesItsTraffic() {
        try (var well = start(false);
                var full = start(true)) {
            Channel channel = well.getBean(GrpcChannelFactory.class)
                    .createChannel("static://" + addressOf(well) + "," + addressOf(full));
            MethodDescriptor<StringValue, StringValue> run = MethodDescriptor.newBuilder(
                            ProtoUtils.marshaller(StringValue.getDefaultInstance()),
                            ProtoUtils.marshaller(StringValue.getDefaultInstance()))
                    .setType(MethodDescriptor.MethodType.UNARY)
                    .setFullMethodName("test.Work/Run")
                    .build();

            await().atMost(Duration.ofSeconds(60))
                    .untilAsserted(() -> assertThat(IntStream.range(0, 200)
                                    .filter(i -> catchThrowable(() -> ClientCalls.blockingUnaryCall(
                                                    channel, run, CallOptions.DEFAULT, StringValue.of("")))
                                            != null)
                                    .count())
                            .isBetween(1L, 30L));
        }
    }
}
