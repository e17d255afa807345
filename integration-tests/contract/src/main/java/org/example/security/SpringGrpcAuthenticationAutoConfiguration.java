package org.example.security;

import io.github.rpcresources.stacks.Authentication;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.GlobalServerInterceptor;

/** A library's authentication, which has no order. */
@AutoConfiguration
public class SpringGrpcAuthenticationAutoConfiguration {
    @Bean
    @GlobalServerInterceptor
    Authentication authentication() {
        return new Authentication();
    }
}
