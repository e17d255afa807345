package io.github.rpcresources.advice.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.Priority;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MethodSetupRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();
    private Wired.Methods methods =
            new Wired.Methods(true, Set.of("shop.v1.Cart/Checkout", "shop.v1.Catalog/Search"), Set.of());
    private boolean propagating;

    private List<Advice> advice() {
        return MethodSetupRules.advise(facts, methods, propagating);
    }

    private void method(String match, Consumer<MethodOptions> options) {
        facts.change(settings -> settings.method(match, options));
    }

    @ParameterizedTest
    @CsvSource({
        "shop.v1.Cart/Chekout, shop.v1.Cart/Checkout",
        "shop.v1.cart/checkout, shop.v1.Cart/Checkout",
        "shop.v1.Katalog/*, shop.v1.Catalog/*"
    })
    void aMatchThatFitsNothingIsNamedWithTheNearestName(String typed, String nearest) {
        method(typed, method -> method.limit(1));
        method("shop.v1.Cart/*", method -> method.limit(2));

        assertThat(advice()).singleElement().asString().contains(typed, "nearest name is " + nearest);
    }

    @Test
    void nothingIsCalledWrongBeforeAServerHasStarted() {
        method("shop.v1.Till/*", method -> method.priority(Priority.HIGH));
        methods = new Wired.Methods(false, methods.served(), Set.of());

        assertThat(advice()).isEmpty();
    }

    @Test
    void prioritiesNeedALimitOrToBeSentOn() {
        method("shop.v1.Cart/*", method -> method.priority(Priority.HIGH));
        assertThat(advice()).singleElement().asString().contains("do nothing", "rpc-resources.slots.limit");

        propagating = true;
        assertThat(advice()).isEmpty();
    }

    @Test
    void pacingNeedsALimitAndAMethodsWillDo() {
        facts.change(settings -> settings.slots(slots -> slots.paceStreams(true)));
        assertThat(advice()).singleElement().asString().contains("no message waits");

        method("shop.v1.Cart/*", method -> method.limit(2));
        assertThat(advice()).isEmpty();
    }

    @Test
    void aCpuBudgetNeedsTheLedger() {
        method("shop.v1.Cart/*", method -> method.maxCpu(ofSeconds(1)));
        assertThat(advice()).isEmpty();

        facts.change(settings -> settings.cpu(cpu -> cpu.enabled(false)));
        assertThat(advice()).singleElement().asString().contains("their CPU is not measured");
    }
}
