package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpRequest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;

@Tag("matrix")
@Timeout(120)
class ActuatorLocationTest {
    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void actuatorAtTheRootTakesNoSlotButTheAppDoes(WebApplicationType type) {
        try (var app = new WebApp(
                type,
                "management.endpoints.web.base-path=/",
                "management.endpoints.web.exposure.include=health,info",
                "server.servlet.context-path=/shop",
                "spring.mvc.servlet.path=/api",
                "spring.webflux.base-path=/shop/api",
                "rpc-resources.routes.free.match=/free/**",
                "rpc-resources.routes.free.slot=none")) {
            app.saturate("/shop/api/hold/first");

            assertThat(app.status("/shop/api/health")).isEqualTo(200);
            assertThat(app.status("/shop/api/free/echo/x")).isEqualTo(200);
            assertThat(app.status("/shop/api/info")).isEqualTo(200);
            assertThat(app.status("/shop/api/info/echo/x")).isEqualTo(503);
            assertThat(app.status("/shop/api/echo/x")).isEqualTo(503);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void actuatorOnItsOwnPortTakesNoSlotButItsPathOnTheAppsPortDoes(WebApplicationType type) {
        try (var app = new WebApp(type, "management.server.port=0", "management.server.address=127.0.0.1")) {
            app.saturate("/hold/first");
            URI health = URI.create("http://127.0.0.1:" + app.port("management") + "/actuator/health");

            assertThat(app.send(HttpRequest.newBuilder(health)).join().statusCode())
                    .isEqualTo(200);
            assertThat(app.status("/actuator/echo/x")).isEqualTo(503);
        }
    }
}
