package io.github.rpcresources.stacks.aot;

import io.github.rpcresources.grpc.PriorityResolver;
import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.WorkService;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.GlobalServerInterceptor;

/** The build runs this class's {@code main} as far as defining the beans, and generates code for them. */
@SpringBootApplication(proxyBeanMethods = false)
public class AotApplication {
    public static void main(String[] arguments) {
        SpringApplication.run(AotApplication.class, arguments);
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

    @Bean
    PriorityResolver adminsFirst() {
        return Authentication.adminsFirst();
    }
}
