package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.policy.SlotMode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SlotUseRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> advice() {
        return SlotUseRules.advise(facts);
    }

    private void limit() {
        facts.change(settings -> settings.slots(slots -> slots.limit(8)));
    }

    @Test
    void handlersThatOutliveTheirSlotsMatterOnlyUnderALimitThatTheyEscape() {
        facts.add(CoreTotals.CALLS, "a.B/C", 400);
        facts.add(CoreTotals.OUTLIVED_SLOT, "a.B/C", 20);
        assertThat(advice()).isEmpty();

        limit();
        assertThat(advice()).singleElement().asString().contains("handlers of 20 calls", "until-closed");

        facts.change(settings -> settings.method("a.B/C", method -> method.slot(SlotMode.UNTIL_CLOSED)));
        assertThat(advice()).isEmpty();
    }

    @Test
    void lessThanOneCallInTwentyIsLeftAlone() {
        limit();
        facts.add(CoreTotals.CALLS, "a.B/C", 401);
        facts.add(CoreTotals.OUTLIVED_SLOT, "a.B/C", 20);

        assertThat(advice()).isEmpty();
    }

    @Test
    void streamsThatRunPastTheLimitAreToBePaced() {
        limit();
        facts.add(CoreTotals.RAN_PAST_LIMIT, "a.B/C", 20);
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("slots.pace-streams", "true"));

        facts.change(settings -> settings.slots(slots -> slots.paceStreams(true)));
        assertThat(advice()).isEmpty();
    }

    @Test
    void soAreStreamsThatUseHalfOfASaturatedCpu() {
        limit();
        facts.add(CoreTotals.CLIENT_STREAM_CPU, "a.B/Heavy", 25 * MadeUpFacts.SECOND);
        facts.add(CoreTotals.CLIENT_STREAM_CPU, "a.B/Light", 15 * MadeUpFacts.SECOND);
        assertThat(advice()).isEmpty();

        facts.useCores(4, 10);
        assertThat(advice()).singleElement().asString().contains("a.B/Heavy", "mostly by its open streams");
    }
}
