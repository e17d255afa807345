package org.example.security;

import io.github.rpcresources.stacks.Authentication;
import net.devh.boot.grpc.server.interceptor.GlobalServerInterceptorConfigurer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;

/** A library's authentication, which has no order. A configurer adds it, and those come after annotated beans. */
@AutoConfiguration
public class NetDevhAuthenticationAutoConfiguration {
    @Bean
    Authentication authentication() {
        return new Authentication();
    }

    @Bean
    GlobalServerInterceptorConfigurer authenticationConfigurer(Authentication authentication) {
        return interceptors -> interceptors.add(authentication);
    }
}
