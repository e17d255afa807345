package io.github.rpcresources.stacks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Channel;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** What must hold however a {@link Boot4App} is started. It needs no web server. */
public abstract class Boot4StartupContract extends ContextContract {
    private @Nullable ConfigurableApplicationContext context;
    private @Nullable Channel channel;

    protected abstract ConfigurableApplicationContext startApp();

    @BeforeAll
    void start() {
        context = startApp();
        channel = Boot4App.channelTo(context);
    }

    @AfterAll
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    @Override
    protected final ConfigurableApplicationContext context() {
        return requireNonNull(context);
    }

    @Override
    protected final Channel channel() {
        return requireNonNull(channel);
    }

    @Test
    void bothObservationInterceptorsAreTheFastOnes() {
        assertThat(context()
                        .getBean(ObservationGrpcServerInterceptor.class)
                        .getClass()
                        .getSimpleName())
                .isEqualTo("FastServerInterceptor");
        assertThat(context()
                        .getBean(ObservationGrpcClientInterceptor.class)
                        .getClass()
                        .getSimpleName())
                .isEqualTo("FastClientInterceptor");
    }
}
