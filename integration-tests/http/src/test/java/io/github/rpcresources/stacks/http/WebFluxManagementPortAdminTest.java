package io.github.rpcresources.stacks.http;

import org.springframework.boot.WebApplicationType;

class WebFluxManagementPortAdminTest extends AdminContract {
    WebFluxManagementPortAdminTest() {
        super(WebApplicationType.REACTIVE, true);
    }
}
