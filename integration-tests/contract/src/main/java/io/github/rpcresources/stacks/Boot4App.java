package io.github.rpcresources.stacks;

import io.grpc.Channel;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

/** The beans that {@link StackContract} expects, as an app on Boot 4's own gRPC support declares them. */
@Import(PriorityRule.class)
@Configuration(proxyBeanMethods = false)
public class Boot4App {
    /** Returns a channel to any such app's server, made by its own client. */
    public static Channel channelTo(ApplicationContext app) {
        int port = app.getBean(GrpcServerLifecycle.class).getPort();
        return app.getBean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + port);
    }

    @Bean
    WorkService work() {
        return new WorkService();
    }

    @Bean
    @GlobalServerInterceptor
    Authentication authentication() {
        return new Authentication();
    }
}
