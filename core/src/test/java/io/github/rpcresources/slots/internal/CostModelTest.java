package io.github.rpcresources.slots.internal;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.testing.FakeClocks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostModelTest {
    private static final long MILLI = 1_000_000;

    /** Has two cores. */
    private final FakeClocks clocks = new FakeClocks();

    private final CostModel costs = new CostModel(clocks);
    private final Workload workload = TestPool.withLimit(1).workload;

    /** Runs one call while no time passes, and returns its cost. */
    @CanIgnoreReturnValue
    private double run(long runNanos, long cpuNanos) {
        costs.begin(workload);
        return costs.end(workload, runNanos, cpuNanos, clocks.nanoTime());
    }

    @Test
    void whileTheCpuIsShortACallIsNotChargedItsWaitForACore() {
        assertThat(run(5 * MILLI, MILLI)).isEqualTo(MILLI);
    }

    @Test
    void allTheCoresCostAsMuchAsAllTheSlots() {
        for (int i = 0; i < 7; i++) {
            costs.begin(workload);
        }
        for (int i = 0; i < 20; i++) {
            run(4 * MILLI, MILLI);
        }

        assertThat(run(4 * MILLI, MILLI)).isCloseTo(8.0 / 2 * MILLI, withinPercentage(1));
    }

    @Test
    void aCallWhoseCpuIsUnknownOrWhoseMethodMostlyWaitsCostsItsTimeInTheSlot() {
        assertThat(run(5 * MILLI, -1)).isEqualTo(5 * MILLI);
        assertThat(run(100 * MILLI, MILLI)).isEqualTo(100 * MILLI);
    }

    @ParameterizedTest
    @CsvSource({"30, 1", "1, 5"})
    void theCpuStaysShortOnlyIfTheCallsKeepItBusy(long cpuMillisOfEachCall, double expectedMillis) {
        for (int i = 0; i < 8; i++) {
            clocks.pass(ofMillis(40));
            run(cpuMillisOfEachCall * MILLI, cpuMillisOfEachCall * MILLI);
        }

        assertThat(run(5 * MILLI, MILLI)).isEqualTo(expectedMillis * MILLI);
    }

    @Test
    void aCallIsExpectedToCostWhatItsMethodsCallsDidThatRan() {
        run(2 * MILLI, MILLI);
        run(6 * MILLI, 3 * MILLI);
        costs.begin(workload);
        costs.end(null, 1000 * MILLI, -1, clocks.nanoTime());

        assertThat(costs.begin(workload)).isEqualTo(2 * MILLI);
    }
}
