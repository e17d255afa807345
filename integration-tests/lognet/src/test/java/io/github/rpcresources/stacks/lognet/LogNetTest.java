package io.github.rpcresources.stacks.lognet;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.SpringStackContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.lognet.springboot.grpc.GRpcGlobalInterceptor;
import org.lognet.springboot.grpc.GRpcService;
import org.lognet.springboot.grpc.context.GRpcServerInitializedEvent;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;

/** Covers {@code LogNetServerAutoConfiguration} and {@code LogNetOrderCheck}. */
class LogNetTest extends SpringStackContract {
    private ManagedChannel channel;

    LogNetTest() {
        super(App.class, "LogNet");
    }

    /** This stack has no client, so the channel is wired by hand. */
    @Override
    protected Channel channel() {
        if (channel == null) {
            ManagedChannelBuilder<?> builder = newChannel();
            context().getBean(GrpcResources.class).install(builder);
            channel = builder.build();
        }
        return channel;
    }

    private ManagedChannelBuilder<?> newChannel() {
        return ManagedChannelBuilder.forAddress("127.0.0.1", context().getBean(App.class).port)
                .usePlaintext();
    }

    @Test
    void channelInstalledUnderAnExceptedNameSendsNoPriority() {
        ManagedChannelBuilder<?> builder = newChannel();
        context().getBean(GrpcResources.class).install(builder, "partner");
        ManagedChannel partner = builder.build();
        try {
            assertThat(priorityHeardFromACriticalCallOn(partner)).isEqualTo("[]");
        } finally {
            partner.shutdownNow();
        }
    }

    @Test
    void interceptorThatMayRunAfterAdmissionIsNamed() {
        assertThat(resources().snapshot().advice().toString()).contains("since they have no order: audit.");
    }

    @AfterAll
    void closeChannel() {
        if (channel != null) {
            channel.shutdownNow();
        }
    }

    @Override
    protected String reflectionVersion() {
        return "v1alpha";
    }

    @Override
    protected boolean billsParsing() {
        return false;
    }

    @GRpcService
    static class Work extends WorkService {}

    @Import(Work.class)
    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class App {
        volatile int port;

        @EventListener
        void onStart(GRpcServerInitializedEvent event) {
            port = event.getServer().getPort();
        }

        @Bean
        @GRpcGlobalInterceptor
        ServerInterceptor audit() {
            return new ServerInterceptor() {
                @Override
                public <Q, R> ServerCall.Listener<Q> interceptCall(
                        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                    return next.startCall(call, headers);
                }
            };
        }

        @Bean
        @Order(0)
        @GRpcGlobalInterceptor
        Authentication authentication() {
            return new Authentication();
        }
    }
}
