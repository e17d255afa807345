package io.github.rpcresources.stacks.http;

import org.springframework.boot.WebApplicationType;

class MvcAdminTest extends AdminContract {
    MvcAdminTest() {
        super(WebApplicationType.SERVLET, false);
    }
}
