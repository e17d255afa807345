package io.github.rpcresources.advice.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Also covers {@link Formats}. */
class BudgetRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> advice() {
        return BudgetRules.advise(facts);
    }

    @Test
    void wasteTakesASecondAndAFifthOfTheMethodsCpu() {
        facts.add(CoreTotals.METHOD_CPU, "a.B/Little", MadeUpFacts.SECOND);
        facts.add(CoreTotals.ABANDONED_CPU, "a.B/Little", MadeUpFacts.SECOND / 2);
        facts.add(CoreTotals.METHOD_CPU, "a.B/Much", 10 * MadeUpFacts.SECOND);
        facts.add(CoreTotals.ABANDONED_CPU, "a.B/Much", 3 * MadeUpFacts.SECOND / 2);
        assertThat(advice()).isEmpty();

        facts.add(CoreTotals.ABANDONED_CPU, "a.B/Much", MadeUpFacts.SECOND);
        assertThat(advice()).singleElement().asString().contains("a.B/Much", "25% of its CPU, 2.5 s, went");
        assertThat(advice().get(0).settings())
                .isEqualTo(Map.of("methods.b-much.match", "a.B/Much", "methods.b-much.on-cancel", "checkpoint"));
    }

    @Test
    void aMethodThatAlreadyStopsAtCheckpointsIsToldToHaveSome() {
        facts.change(settings -> settings.method("a.B/*", method -> method.timeout(ofSeconds(1))));
        facts.add(CoreTotals.METHOD_CPU, "a.B/C", 2 * MadeUpFacts.SECOND);
        facts.add(CoreTotals.ABANDONED_CPU, "a.B/C", 2 * MadeUpFacts.SECOND);

        assertThat(advice()).singleElement().asString().contains("the work stops only there");
        assertThat(advice().get(0).settings()).isEqualTo(Map.of());
    }

    @Test
    void stopsAreNamedForAMinute() {
        facts.add(CoreTotals.STOPPED, "a.B/C", 3);
        facts.pass(55);
        assertThat(advice()).singleElement().asString().contains("3 of its calls were stopped");

        facts.pass(6);
        facts.add(CoreTotals.WOULD_STOP, "a.B/C", 1);
        assertThat(advice()).singleElement().asString().contains("In this dry run they went on");
    }
}
