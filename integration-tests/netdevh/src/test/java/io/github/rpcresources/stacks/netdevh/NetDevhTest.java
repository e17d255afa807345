package io.github.rpcresources.stacks.netdevh;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.grpc.PriorityResolver;
import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.SpringStackContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import net.devh.boot.grpc.client.inject.GrpcClient;
import net.devh.boot.grpc.server.service.GrpcService;
import org.example.security.NetDevhAuthenticationAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;

/** Covers {@code NetDevhServerAutoConfiguration} and {@code NetDevhClientAutoConfiguration}. */
class NetDevhTest extends SpringStackContract {
    NetDevhTest() {
        super(App.class, "net.devh");
    }

    @Override
    protected String reflectionVersion() {
        return "v1alpha";
    }

    @Override
    protected Channel channel() {
        return context().getBean(App.class).channel;
    }

    @Test
    void exceptedClientSendsNoPriority() {
        assertThat(priorityHeardFromACriticalCallOn(context().getBean(App.class).partner))
                .isEqualTo("[]");
        assertThat(resources().snapshot().advice().toString()).doesNotContain("propagate");
    }

    @EnableAutoConfiguration
    @ImportAutoConfiguration(NetDevhAuthenticationAutoConfiguration.class)
    @Configuration(proxyBeanMethods = false)
    static class App {
        @GrpcClient("work")
        Channel channel;

        @GrpcClient("partner")
        Channel partner;

        @GrpcService
        WorkService work() {
            return new WorkService();
        }

        @Bean
        Directory directory() {
            return new Directory();
        }

        @Bean
        @Primary
        PriorityResolver ruleThatNeedsAClient(Directory directory) {
            return Authentication.adminsFirst();
        }
    }

    static class Directory {
        @GrpcClient("work")
        Channel channel;
    }
}
