package io.github.rpcresources.advice.internal;

import static io.github.rpcresources.advice.internal.MadeUpFacts.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Wiring.ServerExecutor;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WakeUpRulesTest {
    private static final String DEFAULT_POOL = "grpc-default-executor-N";

    private final MadeUpFacts facts = new MadeUpFacts();

    private void serve(String pool, int callsPerSecond, double cores, double unbilledCores) {
        facts.threads.add(new CpuSnapshot.ThreadPool(pool, ThreadKind.APP, 1, unbilledCores));
        facts.eachSecond(30, () -> {
            facts.add(CoreTotals.CALLS, "a.B/C", callsPerSecond);
            facts.add(CoreTotals.CPU, CoreTotals.ALL, (long) (cores * SECOND));
            facts.add(CoreTotals.UNBILLED_CPU, pool, (long) (unbilledCores * SECOND));
        });
    }

    private List<Advice> advice(ServerExecutor executor) {
        return WakeUpRules.advise(facts, Set.of(executor), false);
    }

    @Test
    void manySmallCallsOnTheDefaultExecutorAreToldHowToBatch() {
        serve(DEFAULT_POOL, 20_000, 2, 0.6);

        assertThat(advice(ServerExecutor.DEFAULT))
                .singleElement()
                .asString()
                .contains("30% of the process's CPU", "Pass GrpcResources.batchingExecutor()");
        facts.stacks.add("net.devh");
        assertThat(advice(ServerExecutor.DEFAULT)).singleElement().asString().contains("batching.calls=true");
        assertThat(WakeUpRules.advise(facts, Set.of(ServerExecutor.DEFAULT), true))
                .singleElement()
                .asString()
                .contains("Pass GrpcResources.batchingExecutor()");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DEFAULT")
    void aServerWithAnotherExecutorIsLeftAlone(ServerExecutor executor) {
        serve(DEFAULT_POOL, 20_000, 2, 0.6);

        assertThat(advice(executor)).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "an app that is nearly idle, 100, 0.02, 0.01",
        "calls that come far apart, 2000, 0.15, 0.05",
        "requests that are dear to parse, 6000, 2, 0.9",
        "handlers that do real work, 1800, 2, 0.08",
        "other work on those threads, 1500, 2, 1"
    })
    void thereIsNoneWhereWakeUpsAreNotTheCost(String kind, int callsPerSecond, double cores, double unbilledCores) {
        serve(DEFAULT_POOL, callsPerSecond, cores, unbilledCores);

        assertThat(advice(ServerExecutor.DEFAULT)).as(kind).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {DEFAULT_POOL, "grpc-batching-executor-N"})
    void theTimeBetweenCallsIsNotTakenForWorkThatTheAppShouldBill(String pool) {
        serve(pool, 20_000, 2, 1);

        assertThat(UnbilledCpuRules.advise(facts, Map.of())).isEmpty();
    }

    @Test
    void otherWorkOnThoseThreadsIsStillNamed() {
        serve(DEFAULT_POOL, 1500, 2, 1);

        assertThat(UnbilledCpuRules.advise(facts, Map.of()))
                .extracting(Advice::subject)
                .containsExactly(DEFAULT_POOL);
    }
}
