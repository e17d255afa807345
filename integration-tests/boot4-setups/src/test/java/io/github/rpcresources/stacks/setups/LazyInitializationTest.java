package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.PriorityResolver;
import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.StackContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.GlobalServerInterceptor;

class LazyInitializationTest extends StackContract {
    private ConfigurableApplicationContext app;
    private Channel channel;

    static class Beans {
        @Bean
        WorkService work() {
            return new WorkService();
        }

        @Bean
        @GlobalServerInterceptor
        Authentication authentication() {
            return new Authentication();
        }

        @Bean
        PriorityResolver adminsFirst() {
            return Authentication.adminsFirst();
        }
    }

    @BeforeAll
    void start() {
        app = Apps.start(
                Beans.class,
                "--spring.main.lazy-initialization=true",
                "--spring.config.import=classpath:contract.properties");
        channel = Apps.channelTo(app);
    }

    @AfterAll
    void stop() {
        app.close();
    }

    @Test
    void aMistakeStillStopsStartup() {
        assertThatThrownBy(() -> Apps.start(
                        Object.class, "--spring.main.lazy-initialization=true", "--rpc-resources.slots.limit=0"))
                .hasStackTraceContaining("rpc-resources.slots.limit");
    }

    @Test
    void bothObservationInterceptorsAreTheFastOnes() {
        assertThat(app.getBean(ObservationGrpcServerInterceptor.class)
                        .getClass()
                        .getSimpleName())
                .isEqualTo("FastServerInterceptor");
        assertThat(app.getBean(ObservationGrpcClientInterceptor.class)
                        .getClass()
                        .getSimpleName())
                .isEqualTo("FastClientInterceptor");
    }

    @Override
    protected RpcResources resources() {
        return app.getBean(RpcResources.class);
    }

    @Override
    protected WorkService service() {
        return app.getBean(WorkService.class);
    }

    @Override
    protected Authentication authentication() {
        return app.getBean(Authentication.class);
    }

    @Override
    protected Channel channel() {
        return channel;
    }

    @Override
    protected String reflectionService() {
        return "grpc.reflection.v1.ServerReflection";
    }
}
