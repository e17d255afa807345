package io.github.rpcresources.stacks;

import io.github.rpcresources.grpc.PriorityResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The priority rule that {@link StackContract} expects, as a bean. */
@Configuration(proxyBeanMethods = false)
public class PriorityRule {
    @Bean
    PriorityResolver adminsFirst() {
        return Authentication.adminsFirst();
    }
}
