package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.CallerTotals.Sums;
import io.github.rpcresources.cpu.internal.RecentCallers;
import io.github.rpcresources.history.internal.CoreTotals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CallerRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();
    private final Map<String, Sums> named =
            new HashMap<>(Map.of("acme", new Sums(700, 0, 20, 0), "bob", new Sums(300, 0, 30, 0)));
    private Sums all = new Sums(1000, 0, 50, 0);

    private List<Advice> advice() {
        return CallerRules.advise(facts, new RecentCallers(all, new Sums(0, 0, 0, 0), named));
    }

    @Test
    void aCallerWithTwoThirdsOfTheCallsIsNamedWithTheHarmToOthers() {
        assertThat(advice())
                .singleElement()
                .asString()
                .contains("caller acme", "70% of the calls", "30 calls of other callers were refused");
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("slots.fair-share", "true"));

        named.put("acme", new Sums(600, 0, 20, 0));
        assertThat(advice()).isEmpty();
    }

    @Test
    void cpuCountsBeforeCalls() {
        all = new Sums(1000, 100, 50, 0);
        named.put("bob", new Sums(300, 90, 30, 0));

        assertThat(advice()).singleElement().asString().contains("caller bob", "90% of their CPU");
    }

    @Test
    void theOnlyCallerIsNotBlamed() {
        named.remove("bob");

        assertThat(advice()).isEmpty();
    }

    @Test
    void aDryRunGoesByWhatWouldHaveBeenHeldBack() {
        facts.change(settings -> settings.slots(slots -> slots.enforce(false).fairShare(true)));
        facts.add(CoreTotals.WOULD_BE_HELD_BACK, "grpc", 10);
        assertThat(advice()).isEmpty();

        facts.add(CoreTotals.WOULD_BE_HELD_BACK, "grpc", 1);
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("slots.enforce", "true"));
    }

    @Test
    void fairSharesWithNoNamesAreSaidToDoNothing() {
        named.clear();
        assertThat(advice()).isEmpty();

        facts.change(settings -> settings.slots(slots -> slots.fairShare(true)));
        assertThat(advice()).singleElement().asString().contains("no call had a caller's name");
    }
}
