package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.test.Costs;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;

/** Covers {@code ServletAccountingFilter}, {@code CallableAccounting} and {@code ServletPatterns}. */
class MvcRoutesTest extends RoutesContract {
    MvcRoutesTest() {
        super(WebApplicationType.SERVLET);
    }

    @Test
    void aCallableIsBilledToItsRoute() {
        assertBilled("GET", "callable");
    }

    @Test
    void theRawPathsThatSpringGivesForACatchAllHandlerShareOneRow() {
        Costs costs = Costs.measure(app.resources, () -> {
            assertThat(app.status("/secret-1")).isEqualTo(204);
            assertThat(app.status("/secret-2")).isEqualTo(204);
        });

        assertThat(costs.of("GET /*")).hadCalls(2);
    }
}
