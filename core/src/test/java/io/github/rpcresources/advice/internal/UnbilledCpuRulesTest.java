package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.history.internal.CoreTotals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnbilledCpuRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();
    private final Map<String, String> strayPools = new HashMap<>();

    private List<Advice> advice() {
        return UnbilledCpuRules.advise(facts, strayPools);
    }

    private void pool(String name, ThreadKind kind) {
        facts.threads.add(new CpuSnapshot.ThreadPool(name, kind, 1, 0));
    }

    /** The process uses a core, half of it on these threads and half for calls. */
    private void work(int seconds, String pool) {
        facts.eachSecond(seconds, () -> {
            facts.add(CoreTotals.OWNER_CPU, "PROCESS", MadeUpFacts.SECOND);
            facts.add(CoreTotals.CPU, CoreTotals.ALL, MadeUpFacts.SECOND);
            facts.add(CoreTotals.BILLED_CPU, CoreTotals.ALL, MadeUpFacts.SECOND / 2);
            facts.add(CoreTotals.UNBILLED_CPU, pool, MadeUpFacts.SECOND / 2);
        });
    }

    @Test
    void anAppsPoolIsNamedAtOnceAndTheJvmsAfterThreeMinutes() {
        pool("cache-N", ThreadKind.APP);
        pool("GC", ThreadKind.GC);
        work(10, "cache-N");
        assertThat(advice()).singleElement().asString().contains("50% of the 1 cores", "threads of cache-N");

        work(165, "GC");
        assertThat(advice()).isEmpty();

        work(5, "GC");
        assertThat(advice()).singleElement().asString().contains("threads of GC", "allocatedBytes");
    }

    @Test
    void whatNoPoolExplainsIsSaidToHaveNoName() {
        work(180, "idle-N");
        assertThat(advice()).isEmpty();

        facts.add(CoreTotals.CPU, CoreTotals.ALL, 60 * MadeUpFacts.SECOND);
        assertThat(advice()).singleElement().asString().contains("50% of the 2", "cannot be named");
    }

    @Test
    void aPoolThatAnswersForAMethodIsNamedUnderThatMethodAlone() {
        String common = "ForkJoinPool.commonPool-worker-N";
        pool(common, ThreadKind.APP);
        work(10, common);
        assertThat(advice()).singleElement().asString().contains("The common pool used 5 s of CPU");

        strayPools.put("a.B/C", common);
        facts.add(CoreTotals.METHOD_CPU, "a.B/C", 4 * MadeUpFacts.SECOND);
        facts.add(CoreTotals.STRAY_CPU, "a.B/C", 3 * MadeUpFacts.SECOND / 2);
        assertThat(advice()).singleElement().asString().contains("a.B/C", "which used 1.5 s of CPU in the last minute");
    }

    @Test
    void aTimerThatAnswersLongPollsIsNoUnbilledWork() {
        strayPools.put("a.B/Poll", "timer-N");
        facts.add(CoreTotals.CALLS, "a.B/Poll", 150);
        facts.add(CoreTotals.STRAY_CPU, "a.B/Poll", MadeUpFacts.SECOND / 2);

        assertThat(advice()).isEmpty();
    }
}
