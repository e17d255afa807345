package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.executor.internal.SimulatedExecutor.FOREVER;
import static io.github.rpcresources.policy.Priority.BACKGROUND;
import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.HIGH;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.internal.SimulatedExecutor.Job;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulingPolicySharingTest {
    private final SimulatedExecutor sim = new SimulatedExecutor();

    @BeforeEach
    void addGroups() {
        for (String name : List.of("a", "b", "c", "d", "e")) {
            sim.options.group(name, group -> {});
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void prioritiesShareCpuByWeightWhateverTheLengthOfTheirTasks(int threads) {
        sim.options.threads(threads);
        Job[] jobs = {
            sim.job("a", ofMillis(1)).at(CRITICAL).supply(8),
            sim.job("b", FOREVER).checkingIn().at(HIGH).submit(8),
            sim.job("c", ofMillis(7)).at(NORMAL).supply(8),
            sim.job("d", ofMillis(300)).checkingIn().at(LOW).supply(8),
            sim.job("e", ofMillis(20)).at(BACKGROUND).supply(8)
        };
        sim.run(ofSeconds(1));

        assertRatio(sim.cores(ofSeconds(30), jobs), threads, 16, 8, 4, 2, 1);
    }

    @Test
    void tasksOwnPrioritiesAreWeightedAgainstOtherGroups() {
        Job critical = sim.job("a", ofMillis(1)).at(CRITICAL).supply(4);
        Job background = sim.job("a", ofMillis(1)).at(BACKGROUND).supply(4);
        Job normal = sim.job("b", ofMillis(1)).supply(4);
        sim.run(ofSeconds(1));

        assertRatio(sim.cores(ofSeconds(10), critical, normal, background), 1, 16, 4, 1);
    }

    @Test
    void groupsOfEqualPriorityGetEqualCpu() {
        Job brief = sim.job("a", ofMillis(1)).supply(4);
        Job lengthy = sim.job("b", ofMillis(40)).supply(4);

        assertRatio(sim.cores(ofSeconds(10), brief, lengthy), 1, 1, 1);
    }

    @Test
    void higherGoesFirstAndEqualsKeepTheirOrderAcrossGroups() {
        Job low = sim.job("a", ofMillis(1)).at(LOW).submit(1);
        Job first = sim.job("c", ofMillis(1)).submit(1);
        Job second = sim.job("b", ofMillis(1)).submit(1);
        Job third = sim.job("c", ofMillis(1)).submit(1);
        Job high = sim.job("d", ofMillis(1)).at(HIGH).submit(2);
        sim.run(ofMillis(10));

        assertThat(sim.started).containsExactly(high, high, first, second, third, low);
    }

    @Test
    void backgroundTaskStartsWithinTheBoundUnderEndlessCriticalOnes() {
        sim.job("a", ofMillis(1)).at(CRITICAL).supply(100);
        sim.run(ofSeconds(1));
        Job background = sim.job("b", ofMillis(1)).at(BACKGROUND).submit(1);

        sim.run(ofMillis(150));
        assertThat(sim.started).doesNotContain(background);
        sim.run(ofMillis(12));
        assertThat(sim.started).contains(background);
    }

    @Test
    void criticalTasksThatOnlyBlockStarveNobody() {
        sim.job("a", ofMillis(10)).blocking().at(CRITICAL).supply(100);
        Job background = sim.job("b", ofMillis(1)).at(BACKGROUND).submit(1);
        sim.run(ofMillis(2600));

        assertThat(sim.started).contains(background);
    }

    @Test
    void cpuUsedWhileNobodyWaitedIsNotHeldAgainstAPriority() {
        sim.job("a", ofSeconds(2)).at(CRITICAL).submit(1);
        sim.run(ofSeconds(3));
        Job low = sim.job("b", ofMillis(1)).at(LOW).submit(1);
        Job critical = sim.job("a", ofMillis(1)).at(CRITICAL).submit(1);
        sim.run(ofMillis(5));

        assertThat(sim.started).endsWith(critical, low);
    }

    @Test
    void longBackgroundTasksDoNotTakeEveryWorkerAtOnce() {
        sim.options.threads(8);
        Job critical = sim.job("a", ofMillis(1)).at(CRITICAL).supply(100);
        sim.job("b", ofMillis(500)).at(BACKGROUND).supply(100);

        assertThat(sim.cores(ofMillis(400), critical)[0]).isGreaterThan(4);
    }

    @Test
    void weightsDivideTheExecutorsLimitThoughWorkersAreFree() {
        sim.options.threads(16).cpuLimit(CpuLimit.cores(0.5));
        Job high = sim.job("a", FOREVER).checkingIn().at(HIGH).submit(1);
        Job low = sim.job("b", FOREVER).checkingIn().at(LOW).submit(8);
        sim.run(ofSeconds(1));

        assertRatio(sim.cores(ofSeconds(20), high, low), 0.5, 8, 2);
    }

    @Test
    void whatAHigherPriorityCannotUseOfTheLimitGoesToALowerOne() {
        sim.options.threads(8).cpuLimit(CpuLimit.cores(1.5));
        Job critical = sim.job("a", FOREVER).checkingIn().at(CRITICAL).submit(1);
        Job background = sim.job("b", FOREVER).checkingIn().at(BACKGROUND).submit(6);
        sim.run(ofSeconds(1));

        assertRatio(sim.cores(ofSeconds(10), critical, background), 1.5, 2, 1);
    }

    @Test
    void weightsDivideAGroupsLimitBesideAnotherGroup() {
        sim.options.threads(8).group("a", group -> group.cpuLimit(CpuLimit.cores(0.5)));
        Job high = sim.job("a", FOREVER).checkingIn().at(HIGH).submit(1);
        Job low = sim.job("a", FOREVER).checkingIn().at(LOW).submit(4);
        sim.job("b", ofMillis(1)).supply(1);
        sim.run(ofSeconds(1));

        assertRatio(sim.cores(ofSeconds(20), high, low), 0.5, 8, 2);
    }

    @Test
    void pausedTasksOfOneGroupTakeTurns() {
        sim.options.threads(2);
        Job first = sim.job("a", FOREVER).checkingIn().at(LOW).submit(1);
        Job second = sim.job("a", FOREVER).checkingIn().at(LOW).submit(1);
        sim.run(ofMillis(10));
        sim.job("b", FOREVER).checkingIn().at(CRITICAL).submit(1);
        sim.run(ofSeconds(1));

        assertThat(DoubleStream.of(sim.cores(ofSeconds(5), first, second))).allMatch(cores -> cores > 0.4);
    }

    private static void assertRatio(double[] cores, double total, int... weights) {
        int sum = IntStream.of(weights).sum();
        for (int i = 0; i < weights.length; i++) {
            assertThat(cores[i]).as(Arrays.toString(cores)).isCloseTo(total * weights[i] / sum, withinPercentage(5));
        }
    }
}
