package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.streams.StreamsSnapshot;
import io.github.rpcresources.streams.StreamsSnapshot.Method;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnsentRulesTest {
    private static final long MB = 1 << 20;
    private static final String EXPORT = "shop.Catalog/Export";

    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> adviceOn(boolean backpressure, Method method) {
        facts.streams = new StreamsSnapshot(
                backpressure, method.unsentBytes(), 64 * MB, 0, 0, method.stalledStreams(), 0, List.of(method));
        return UnsentRules.advise(facts);
    }

    @Test
    void stalledStreamsThatKeepMuchMemoryAreNamedWithTheCure() {
        assertThat(adviceOn(false, new Method(EXPORT, "server", 20 * MB, 2, 20 * MB, 0, 0, null)))
                .singleElement()
                .satisfies(advice -> {
                    assertThat(advice.subject()).isEqualTo(EXPORT);
                    assertThat(advice.finding()).contains("20", "2 of its streams have stalled");
                    assertThat(advice.suggestion()).contains("rpc-resources.streams.backpressure=true");
                });
    }

    @Test
    void readersThatAreOnlySlowAreNamedFromHalfTheLimit() {
        assertThat(adviceOn(false, new Method(EXPORT, "server", 31 * MB, 0, 0, 0, 0, null)))
                .isEmpty();
        assertThat(adviceOn(false, new Method(EXPORT, "server", 32 * MB, 0, 0, 0, 0, null)))
                .hasSize(1);
    }

    @Test
    void aFewStalledBytesAndHeldSendersAreNoFinding() {
        assertThat(adviceOn(false, new Method(EXPORT, "server", 40_000, 1, 40_000, 0, 0, null)))
                .isEmpty();
        assertThat(adviceOn(true, new Method(EXPORT, "server", 20 * MB, 50, 20 * MB, 0, 0, null)))
                .isEmpty();
    }

    @Test
    void streamsThatTheLimitEndedAreNamedForAMinuteWithWhyTheyWereNotHeld() {
        var method = new Method(EXPORT, "client", 0, 0, 0, 3, 0, "it is on an event loop");
        facts.eachSecond(3, () -> facts.add(CoreTotals.ENDED_BY_MEMORY_LIMIT, "client " + EXPORT, 1));
        facts.pass(10);

        assertThat(adviceOn(true, method))
                .singleElement()
                .satisfies(advice -> assertThat(advice.finding())
                        .contains("ended 3 of this app's calls", "since it is on an event loop"));

        facts.pass(90);
        assertThat(adviceOn(true, method)).isEmpty();
    }
}
