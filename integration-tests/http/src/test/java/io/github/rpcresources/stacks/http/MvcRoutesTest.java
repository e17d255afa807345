package io.github.rpcresources.stacks.http;

import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;

class MvcRoutesTest extends RoutesContract {
    MvcRoutesTest() {
        super(WebApplicationType.SERVLET);
    }

    @Test
    void aCallableIsBilledToItsRoute() {
        assertBilled("GET", "callable");
    }
}
