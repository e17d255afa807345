package io.github.rpcresources.autoconfigure.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.Routes;
import io.github.rpcresources.spi.Spi;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.server.PathContainer;

class KnownRoutesTest {
    private final RpcResources resources = RpcResources.builder().build();
    private final Routes routes = Spi.of(resources).calls().routes();
    private final KnownRoutes known = new KnownRoutes(routes::get, routes.unmatched());

    @AfterEach
    void close() {
        resources.close();
    }

    private Operation find(String method, String path) {
        return known.find(method, PathContainer.parsePath(path));
    }

    @Test
    void requestsOfOneMappingShareARouteAndOthersDoNot() {
        List.of("/**", "/orders/{id}", "/orders/export").forEach(pattern -> known.learn("GET", pattern));
        known.learn("PUT", "/orders/{id}");

        assertThat(find("GET", "/orders/1")).isSameAs(find("GET", "/orders/2"));
        assertThat(List.of(
                        find("GET", "/orders/1"),
                        find("PUT", "/orders/1"),
                        find("GET", "/orders/export"),
                        find("GET", "/logo.png"),
                        find("POST", "/unknown")))
                .doesNotHaveDuplicates();
    }

    @Test
    void inventedMethodsAndMappingsPastTheCapShareOneRoute() {
        known.learn("INVENTED", "/orders");
        IntStream.range(0, KnownRoutes.MAX_MAPPINGS).forEach(i -> known.learn("GET", "/page" + i));
        known.learn("GET", "/late");

        assertThat(find("GET", "/late")).isSameAs(find("INVENTED", "/orders")).isNotSameAs(find("GET", "/page0"));
    }
}
