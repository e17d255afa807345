package io.github.rpcresources.stacks.aot;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.StackContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.aot.AotDetector;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

class AheadOfTimeTest extends StackContract {
    private ConfigurableApplicationContext app;
    private Channel channel;

    @BeforeAll
    void start() {
        app = new SpringApplicationBuilder(AotApplication.class)
                .main(AotApplication.class)
                .run();
        channel = app.getBean(GrpcChannelFactory.class)
                .createChannel(
                        "127.0.0.1:" + app.getBean(GrpcServerLifecycle.class).getPort());
    }

    @AfterAll
    void stop() {
        app.close();
    }

    @Test
    void aTaskGroupIsABeanInTheGeneratedContext() {
        assertThat(AotDetector.useGeneratedArtifacts()).isTrue();
        assertThat(app.getBean("chores")).isSameAs(resources().executor().group("chores"));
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
