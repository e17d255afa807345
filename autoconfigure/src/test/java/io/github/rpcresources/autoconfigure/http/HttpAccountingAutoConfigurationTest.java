package io.github.rpcresources.autoconfigure.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

class HttpAccountingAutoConfigurationTest {
    private final ReactiveWebApplicationContextRunner app = new ReactiveWebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    RpcResourcesAutoConfiguration.class,
                    HttpAccountingAutoConfiguration.class,
                    HttpAdmissionAutoConfiguration.class));

    private static List<RouteSnapshot> routesAfterARequest(ApplicationContext context) {
        context.getBean(ReactiveAccountingFilter.class)
                .filter(MockServerWebExchange.from(MockServerHttpRequest.get("/carts/7")), exchange -> {
                    exchange.getAttributes().put(ReactiveAccountingFilter.HANDLER_PATTERN, "/carts/{id}");
                    return Mono.empty();
                })
                .block();
        return context.getBean(RpcResources.class).snapshot().routes();
    }

    @Test
    void switchedOffItAddsNoFilter() {
        app.withPropertyValues("rpc-resources.http.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(WebFilter.class));
    }

    @Test
    void switchedOffItStillServesAdmissionButListsNoRoute() {
        app.withPropertyValues("rpc-resources.http.enabled=false", "rpc-resources.http.admission=true")
                .run(context -> assertThat(routesAfterARequest(context)).isEmpty());
    }

    @Test
    void withTheLedgerOffRequestsAreCountedAndTheirCostIsUnknown() {
        app.withPropertyValues("rpc-resources.cpu.enabled=false")
                .run(context -> assertThat(routesAfterARequest(context))
                        .extracting(RouteSnapshot::name, RouteSnapshot::calls, RouteSnapshot::cpuSeconds)
                        .containsExactly(tuple("GET /carts/{id}", 1L, null)));
    }
}
