package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkerRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> advice() {
        return WorkerRules.advise(facts);
    }

    @Test
    void threeSecondsOfBlockedWorkersCallForMoreSpares() {
        facts.change(settings -> settings.executor(executor -> executor.spareThreads(6)));
        facts.add(CoreTotals.WORKERS_STALLED, CoreTotals.ALL, 2 * MadeUpFacts.SECOND);
        facts.pass(10);
        assertThat(advice()).isEmpty();

        facts.add(CoreTotals.WORKERS_STALLED, CoreTotals.ALL, 3 * MadeUpFacts.SECOND / 2);
        assertThat(advice()).singleElement().asString().contains("blocked for 3 s");
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("executor.spare-threads", "12"));
    }
}
