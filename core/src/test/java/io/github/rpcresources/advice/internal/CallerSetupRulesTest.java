package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallerSetupRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();
    private Wired.Callers wired = new Wired.Callers(CallerNaming.NAMED, CallerNaming.NO_CALLS, false, true);

    private List<Advice> advice() {
        return CallerSetupRules.advise(facts, wired);
    }

    @Test
    void fairSharesNeedALimitAndARoutesWillDo() {
        facts.change(settings -> settings.slots(slots -> slots.fairShare(true)));
        assertThat(advice()).singleElement().asString().contains("with no slot limit no call waits");

        wired = new Wired.Callers(CallerNaming.NAMED, CallerNaming.NAMED, true, true);
        assertThat(advice()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "UNNAMED, NO_CALLS, nothing names callers",
        "UNNAMED, NAMED, callers of RPCs",
        "NAMED, UNNAMED, callers of HTTP requests"
    })
    void eachTransportNeedsAResolverOrTheHeader(CallerNaming grpc, CallerNaming http, String lack) {
        facts.change(settings -> settings.slots(slots -> slots.fairShare(true).limit(4)));
        wired = new Wired.Callers(grpc, http, false, true);
        assertThat(advice()).singleElement().asString().contains(lack);

        facts.change(settings -> settings.cpu(cpu -> cpu.callerHeader("x-tenant")));
        assertThat(advice()).isEmpty();
    }

    @Test
    void weightsNeedFairShares() {
        assertThat(advice()).isEmpty();

        facts.change(settings -> settings.caller("acme", caller -> caller.weight(2)));
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("slots.fair-share", "true"));
    }

    @Test
    void capsMetersAndPropagationNeedNames() {
        wired = new Wired.Callers(CallerNaming.UNNAMED, CallerNaming.NO_CALLS, false, false);
        facts.change(settings -> settings.caller("acme", caller -> caller.callsPerSecond(5))
                .general()
                .set(StarterKeys.METERED_CALLERS, 5)
                .set(StarterKeys.PROPAGATE_CALLER, "x-tenant"));
        assertThat(advice())
                .extracting(Advice::subject)
                .containsExactly(
                        "rpc-resources.callers",
                        "rpc-resources.metrics.callers",
                        "rpc-resources.slots.propagate-caller");

        facts.change(settings -> settings.cpu(cpu -> cpu.callerHeader("x-tenant")));
        assertThat(advice()).isEmpty();
    }

    @Test
    void aCpuLimitNeedsCpuToBeMeasured() {
        facts.change(settings -> settings.caller("acme", caller -> caller.cpuLimit(CpuLimit.cores(1))));
        assertThat(advice()).isEmpty();

        facts.change(settings -> settings.cpu(cpu -> cpu.enabled(false)));
        assertThat(advice()).singleElement().asString().contains("CPU is not measured");
    }
}
