package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.executor.internal.SimulatedExecutor.FOREVER;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.executor.internal.SimulatedExecutor.Job;
import io.github.rpcresources.policy.Priority;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Also covers {@link GroupState}. */
class SchedulingPolicyLimitsTest {
    private final SimulatedExecutor sim = new SimulatedExecutor();

    private void limit(Consumer<GroupOptions> settings) {
        sim.options.threads(8).group("jobs", settings).group("others", group -> {});
    }

    private GroupStats stats() {
        return sim.group("jobs").stats;
    }

    private double heldSeconds(ThrottleReason reason) {
        return stats().throttledNanos(reason, sim.clocks.nanoTime()) / 1e9;
    }

    @ParameterizedTest
    @CsvSource({"0.1,1", "0.1,8", "0.25,1", "0.25,8", "0.5,1", "0.5,8", "1,1", "1,8"})
    void cpuLimitHoldsAtCheckpoints(double cores, int tasks) {
        limit(group -> group.cpuLimit(CpuLimit.cores(cores)));
        Job job = sim.job("jobs", FOREVER).checkingIn().submit(tasks);

        assertThat(sim.cores(ofSeconds(10), job)[0]).isCloseTo(cores, withinPercentage(1));
        assertThat(stats().overruns).isZero();
    }

    @ParameterizedTest
    @CsvSource({"5,1", "5,8", "200,1"})
    void cpuLimitHoldsBetweenTasksThatNeverCheckIn(int millis, int tasks) {
        limit(group -> group.cpuLimit(CpuLimit.cores(0.25)));
        Job job = sim.job("jobs", ofMillis(millis)).supply(tasks);

        assertThat(sim.cores(ofSeconds(16), job)[0]).isCloseTo(0.25, withinPercentage(2));
        assertThat(heldSeconds(ThrottleReason.CPU_LIMIT)).isGreaterThan(11);
    }

    @Test
    void aShareIsOfTheFractionalQuota() {
        sim.clocks.setAvailableCores(0.5);
        limit(group -> group.cpuLimit(CpuLimit.parse("50%")));
        Job job = sim.job("jobs", FOREVER).checkingIn().submit(2);

        assertThat(sim.cores(ofSeconds(10), job)[0]).isCloseTo(0.25, withinPercentage(1));
    }

    @Test
    void executorLimitCoversAllGroups() {
        limit(group -> {});
        sim.options.cpuLimit(CpuLimit.cores(1));
        Job one = sim.job("jobs", FOREVER).checkingIn().submit(1);
        Job many = sim.job("others", ofMillis(2)).supply(20);

        assertThat(sim.cores(ofSeconds(10), one, many)).containsExactly(new double[] {0.5, 0.5}, within(0.02));
        assertThat(heldSeconds(ThrottleReason.EXECUTOR_CPU_LIMIT)).isPositive();
    }

    @Test
    void idleTimeEarnsOnlyASmallBurst() {
        limit(group -> group.cpuLimit(CpuLimit.cores(0.5)));
        Job job = sim.job("jobs", FOREVER).checkingIn();
        sim.clocks.pass(Duration.ofHours(1));
        job.submit(1);

        assertThat(sim.cores(ofSeconds(1), job)[0]).isBetween(0.5, 0.515);
    }

    @Test
    void blockingCostsNothingAgainstTheLimit() {
        limit(group -> group.cpuLimit(CpuLimit.cores(0.01)));
        sim.job("jobs", ofMillis(100)).blocking().supply(1);
        sim.run(ofSeconds(1));

        assertThat(stats().completed).isEqualTo(10);
    }

    @Test
    void anOverrunIsCountedAndItsDebtIsBounded() {
        limit(group -> group.cpuLimit(CpuLimit.cores(0.1)));
        sim.job("jobs", ofSeconds(10)).submit(1);
        sim.run(ofSeconds(10));
        Job next = sim.job("jobs", ofMillis(1)).submit(1);

        sim.run(ofMillis(4990));
        assertThat(sim.started).doesNotContain(next);
        sim.run(ofMillis(20));
        assertThat(sim.started).contains(next);
        assertThat(stats().overruns).isEqualTo(1);
        assertThat(heldSeconds(ThrottleReason.CPU_LIMIT)).isCloseTo(5, within(0.01));
    }

    @Test
    void aThrottledGroupLeavesTheWorkersToOthersAndStartsFewTasks() {
        limit(group -> group.cpuLimit(CpuLimit.cores(0.1)));
        sim.job("jobs", FOREVER).checkingIn().submit(100);
        Job others = sim.job("others", ofMillis(1)).supply(20);

        assertThat(sim.cores(ofSeconds(2), others)[0]).isCloseTo(7.9, withinPercentage(1));
        assertThat(sim.group("jobs").started).isBetween(1, 8);
    }

    @Test
    void allocationLimitHolds() {
        limit(group -> group.allocationPerSecond(200_000_000));
        sim.job("jobs", ofMillis(5)).allocatingAByteANanosecond().supply(4);
        sim.run(ofSeconds(10));

        assertThat(stats().allocatedBytes).isCloseTo(2_000_000_000L, withinPercentage(2));
        assertThat(heldSeconds(ThrottleReason.ALLOCATION_PER_SECOND)).isGreaterThan(7);
    }

    @Test
    void maxConcurrencyCountsPausedTasks() {
        limit(group -> group.maxConcurrency(2).cpuLimit(CpuLimit.cores(0.5)));
        sim.job("jobs", FOREVER).checkingIn().submit(5);
        sim.run(ofSeconds(1));

        assertThat(sim.started).hasSize(2);
        assertThat(heldSeconds(ThrottleReason.MAX_CONCURRENCY)).isPositive();
    }

    @Test
    void maxConcurrencyStarvesNoPriority() {
        limit(group -> group.maxConcurrency(1));
        sim.job("jobs", ofMillis(20)).checkingIn().at(Priority.CRITICAL).supply(5);
        Job background = sim.job("jobs", ofMillis(1)).at(Priority.BACKGROUND).submit(1);
        sim.run(ofMillis(200));

        assertThat(sim.started).contains(background);
    }

    @Test
    void reservationsNeverPassTheMemoryLimit() {
        limit(group -> group.memoryLimit(100));
        sim.job("jobs", ofMillis(10)).reserving(40).submit(10);
        for (int i = 0; i < 50; i++) {
            sim.run(ofMillis(1));
            assertThat(sim.group("jobs").reservedBytes).isLessThanOrEqualTo(80);
        }

        assertThat(stats().completed).isEqualTo(10);
        assertThat(sim.group("jobs").reservedBytes).isZero();
        assertThat(heldSeconds(ThrottleReason.MEMORY_LIMIT)).isCloseTo(0.04, within(0.001));
    }

    @ParameterizedTest
    @EnumSource(Priority.class)
    void smallTasksDoNotStarveALargeOne(Priority ofSmallTasks) {
        limit(group -> group.memoryLimit(100));
        sim.job("jobs", ofMillis(7)).checkingIn().at(ofSmallTasks).reserving(30).supply(2);
        sim.job("jobs", ofMillis(11))
                .checkingIn()
                .at(ofSmallTasks)
                .reserving(30)
                .supply(2);
        sim.run(ofMillis(100));
        Job large = sim.job("jobs", ofMillis(1)).reserving(100).submit(1);
        sim.run(ofMillis(200));

        assertThat(sim.started).contains(large);
    }

    @Test
    void aFullHeapHoldsOnlyUnimportantTasksThatHaveNotStarted() {
        limit(group -> group.priority(Priority.LOW));
        Job underWay = sim.job("jobs", FOREVER).checkingIn().submit(1);
        sim.run(ofMillis(200));
        sim.heap.shareAfterCollection = 0.95;
        Job low = sim.job("jobs", ofMillis(1)).submit(1);
        Job normal = sim.job("jobs", ofMillis(1)).at(Priority.NORMAL).submit(1);

        assertThat(sim.cores(ofSeconds(1), underWay)[0]).isEqualTo(1);
        assertThat(sim.started).contains(normal).doesNotContain(low);

        sim.heap.shareAfterCollection = 0.5;
        sim.run(ofMillis(200));
        assertThat(sim.started).contains(low);
        assertThat(heldSeconds(ThrottleReason.HEAP_THRESHOLD)).isBetween(1.0, 1.2);
    }
}
