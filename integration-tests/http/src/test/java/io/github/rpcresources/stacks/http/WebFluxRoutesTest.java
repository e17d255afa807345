package io.github.rpcresources.stacks.http;

import org.springframework.boot.WebApplicationType;

class WebFluxRoutesTest extends RoutesContract {
    WebFluxRoutesTest() {
        super(WebApplicationType.REACTIVE);
    }
}
