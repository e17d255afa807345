package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventLoopRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> advice() {
        return EventLoopRules.advise(facts);
    }

    @Test
    void aSaturatedEventLoopIsNamed() {
        facts.eventLoops.add(new CpuSnapshot.TransportThread("loop-1", 0.97));
        facts.eventLoops.add(new CpuSnapshot.TransportThread("loop-2", 0.4));

        assertThat(advice()).singleElement().asString().contains("loop-1", "97% of a core");
    }
}
