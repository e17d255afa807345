package io.github.rpcresources.stacks.http;

import org.springframework.boot.WebApplicationType;

class MvcManagementPortAdminTest extends AdminContract {
    MvcManagementPortAdminTest() {
        super(WebApplicationType.SERVLET, true);
    }
}
