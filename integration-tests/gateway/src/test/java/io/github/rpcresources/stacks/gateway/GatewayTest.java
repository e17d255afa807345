package io.github.rpcresources.stacks.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;

class GatewayTest {
    /** The routes answer by themselves, so nothing is called. */
    @EnableAutoConfiguration
    static class App {
        @Bean
        RouteLocator routes(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route(
                            "orders",
                            route -> route.path("/orders/**")
                                    .filters(filters -> filters.setStatus(200))
                                    .uri("no://op"))
                    .route(
                            "legacy",
                            route -> route.query("old")
                                    .filters(filters -> filters.setStatus(502))
                                    .uri("no://op"))
                    .build();
        }
    }

    @Test
    void eachRouteHasARowWithItsOwnFailures() {
        try (var app = new SpringApplicationBuilder(App.class)
                .properties("server.address=127.0.0.1", "server.port=0")
                .run()) {
            String origin = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
            HttpClient client = HttpClient.newHttpClient();
            for (String path : List.of("/orders/1", "/orders/2", "/anything?old", "/nowhere")) {
                client.sendAsync(
                                HttpRequest.newBuilder(URI.create(origin + path))
                                        .build(),
                                BodyHandlers.discarding())
                        .join();
            }

            await().untilAsserted(() -> assertThat(
                            app.getBean(RpcResources.class).snapshot().routes())
                    .extracting("name", "calls", "failedByStatus")
                    .contains(
                            tuple("GET gateway:orders", 2L, Map.of()),
                            tuple("GET gateway:legacy", 1L, Map.of("502", 1L))));
        }
    }
}
