package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.CapturedWarnings;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MethodSetupRulesTest {
    private static final List<String> SERVED = List.of("shop.v1.Cart/Checkout", "shop.v1.Catalog/Search");

    @ParameterizedTest
    @CsvSource({
        "shop.v1.Cart/Chekout, shop.v1.Cart/Checkout",
        "shop.v1.cart/checkout, shop.v1.Cart/Checkout",
        "shop.v1.Katalog/*, shop.v1.Catalog/*"
    })
    void aMatchThatFitsNothingIsLoggedAndAdvisedWithTheNearestName(String typed, String nearest) {
        try (var warnings = new CapturedWarnings("io.github.rpcresources");
                RpcResources resources = RpcResources.builder()
                        .method(typed, method -> method.limit(1))
                        .method("shop.v1.Cart/*", method -> method.limit(2))
                        .build()) {
            assertThat(resources.snapshot().advice()).isEmpty();

            check(resources);

            assertThat(resources.snapshot().advice())
                    .singleElement()
                    .asString()
                    .contains(typed, "nearest name is " + nearest);
            assertThat(warnings.messages()).singleElement().asString().contains(typed, nearest);
        }
    }

    @Test
    void prioritiesWithNoLimitGetAWarning() {
        try (var warnings = new CapturedWarnings("io.github.rpcresources");
                RpcResources resources = RpcResources.builder()
                        .method("shop.v1.Cart/*", method -> method.priority(Priority.HIGH))
                        .build()) {
            check(resources);

            assertThat(warnings.messages())
                    .singleElement()
                    .asString()
                    .contains("do nothing", "rpc-resources.slots.limit");
        }
    }

    private static void check(RpcResources resources) {
        SERVED.forEach(Engine.of(resources).wiring()::noteServed);
        Spi.of(resources).advice().checkSetup();
    }
}
