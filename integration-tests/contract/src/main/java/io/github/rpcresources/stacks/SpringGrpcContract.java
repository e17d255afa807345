package io.github.rpcresources.stacks;

import io.grpc.Channel;
import java.util.concurrent.Executor;
import org.example.security.SpringGrpcAuthenticationAutoConfiguration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** The contract on any version of Spring gRPC. The app extends {@link BaseApp}, and gives its server that executor. */
public abstract class SpringGrpcContract extends SpringStackContract {
    private @Nullable Channel channel;

    protected SpringGrpcContract(Class<? extends BaseApp> application) {
        super(application, "Spring gRPC");
    }

    @Override
    protected final Channel channel() {
        if (channel == null) {
            channel = Boot4App.channelTo(context());
        }
        return channel;
    }

    @Override
    protected final boolean hasOwnExecutor() {
        return true;
    }

    /** An app whose authentication comes from a library. */
    @EnableAutoConfiguration
    @ImportAutoConfiguration(SpringGrpcAuthenticationAutoConfiguration.class)
    public abstract static class BaseApp {
        protected final Executor executor = new SimpleAsyncTaskExecutor("own-grpc-");

        @Bean
        WorkService work() {
            return new WorkService();
        }
    }
}
