package io.github.rpcresources.stacks.cloud;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Configuration;

@EnableAutoConfiguration
@Configuration(proxyBeanMethods = false)
class App {}
