package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.history.internal.CoreTotals;
import java.util.List;
import org.junit.jupiter.api.Test;

class StreamRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> advice() {
        return StreamRules.advise(facts);
    }

    private void stream(int perSecond) {
        facts.eachSecond(10, () -> {
            facts.add(CoreTotals.MESSAGES, "a.B/C", perSecond);
            facts.add(CoreTotals.BYTES, "a.B/C", 32L * perSecond);
        });
    }

    @Test
    void aThousandSmallMessagesASecondAreToBeBatchedUntilATenthAre() {
        stream(999);
        assertThat(advice()).isEmpty();

        stream(1001);
        assertThat(advice())
                .singleElement()
                .asString()
                .contains("1000 messages a second, of 32 bytes", "batching.enabled=true");

        facts.add(CoreTotals.BATCHED_MESSAGES, "a.B/C", 2000);
        assertThat(advice()).isEmpty();
    }

    @Test
    void aStreamThatBatchingSkipsIsToldWhy() {
        facts.change(settings -> settings.batching(batching -> batching.enabled(true)));
        stream(2000);
        assertThat(advice()).singleElement().asString().contains("skips it: read-ahead is off");

        facts.batching = new BatchingSnapshot(
                "unsupported", "grpc-java is too new", List.of(), null, null, MadeUpFacts.CALLS_OFF);
        assertThat(advice()).singleElement().asString().contains("skips it: grpc-java is too new");
    }

    @Test
    void aNewMemoryLimitIsNotBlamedForTheOldOne() {
        facts.batching = new BatchingSnapshot("active", null, List.of(), 3L << 19, 2L << 20, MadeUpFacts.CALLS_OFF);
        facts.add(CoreTotals.MEMORY_DENIALS, CoreTotals.ALL, 1);
        assertThat(advice()).singleElement().asString().contains("limit of 2 MB. They hold 1.5 MB");

        facts.change(settings -> settings.batching(batching -> batching.memoryLimitBytes(8 << 20)));
        assertThat(advice()).isEmpty();
    }
}
