package io.github.rpcresources.executor.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.executor.internal.SimulatedExecutor.Job;
import io.github.rpcresources.policy.Priority;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two cores, so the default target is 1.8 cores and the floor is 0.1. */
class GiveWayControllerTest {
    private final SimulatedExecutor sim = new SimulatedExecutor();

    private Job spin(Consumer<GroupOptions> settings) {
        sim.options.threads(2).group("jobs", settings);
        Job job = sim.job("jobs", SimulatedExecutor.FOREVER).checkingIn().submit(2);
        sim.run(ofSeconds(1));
        return job;
    }

    private double coresOf(Job job) {
        sim.run(ofMillis(500));
        return sim.cores(ofSeconds(2), job)[0];
    }

    @Test
    void backsOffToTheFloorWhileRpcsWaitAndThenRecovers() {
        Job job = spin(group -> group.priority(Priority.BACKGROUND));

        sim.load.waiting = true;
        assertThat(coresOf(job)).isCloseTo(0.1, withinPercentage(5));
        assertThat(sim.group("jobs").stats.throttledNanos(ThrottleReason.RPCS, sim.clocks.nanoTime()))
                .isGreaterThan(ofSeconds(2).toNanos());

        sim.load.waiting = false;
        assertThat(coresOf(job)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"0.3,1.5", "1.0,0.8", "1.9,0.1"})
    void takesWhatRpcsInFlightLeaveUnderTheTarget(double rpcCores, double left) {
        Job job = spin(group -> group.priority(Priority.LOW));
        sim.load.inFlight = true;
        sim.otherCores = rpcCores;

        assertThat(coresOf(job)).isCloseTo(left, withinPercentage(5));
    }

    @Test
    void noticesRpcsThatCameAndWentBetweenLooks() {
        Job job = spin(group -> group.priority(Priority.LOW));
        sim.otherCores = 1;
        for (int i = 0; i < 10; i++) {
            sim.load.arrivals.incrementAndGet();
            sim.run(ofMillis(50));
        }

        assertThat(sim.cores(ofMillis(100), job)[0]).isLessThan(1);
    }

    @ParameterizedTest
    @CsvSource({"CRITICAL,1", "HIGH,0.1"})
    void workForAnOpenCriticalCallDoesNotGiveWayUntilTheCallCloses(Priority priority, double cores) {
        sim.options.threads(2).group("jobs", group -> group.priority(Priority.BACKGROUND));
        sim.load.waiting = true;
        var call = new FakeCall(priority);
        Job job = sim.job("jobs", SimulatedExecutor.FOREVER)
                .checkingIn()
                .submittedBy(call)
                .submit(1);

        assertThat(coresOf(job)).isCloseTo(cores, withinPercentage(5));
        call.open = false;
        assertThat(coresOf(job)).isCloseTo(0.1, withinPercentage(5));
        assertThat(sim.group("jobs").stats.overruns).isZero();
    }

    @Test
    void tasksAheadOfACriticalCallsTaskRunAtFullSpeedAndThoseBehindItDoNot() {
        sim.options.group("jobs", group -> group.priority(Priority.LOW));
        sim.load.waiting = true;
        sim.run(ofSeconds(1));
        Job ahead = sim.job("jobs", ofMillis(100)).checkingIn().submit(2);
        Job awaited = sim.job("jobs", ofMillis(100))
                .checkingIn()
                .submittedBy(new FakeCall(Priority.CRITICAL))
                .submit(1);
        Job behind = sim.job("jobs", SimulatedExecutor.FOREVER).checkingIn().submit(1);

        sim.run(ofMillis(310));

        assertThat(sim.started).startsWith(ahead, ahead, awaited);
        assertThat(sim.group("jobs").stats.completed).isEqualTo(3);
        assertThat(coresOf(behind)).isCloseTo(0.1, withinPercentage(5));
        assertThat(sim.group("jobs").runQueue(Priority.LOW).awaited).isEmpty();
    }

    @Test
    void otherWorkKeepsGivingWayBesideACriticalCallsTask() {
        sim.options
                .threads(3)
                .group("jobs", group -> group.priority(Priority.LOW))
                .group("others", group -> group.priority(Priority.LOW));
        sim.load.waiting = true;
        Job awaited = sim.job("jobs", SimulatedExecutor.FOREVER)
                .checkingIn()
                .submittedBy(new FakeCall(Priority.CRITICAL))
                .submit(1);
        Job sibling = sim.job("jobs", SimulatedExecutor.FOREVER).checkingIn().submit(1);
        Job other = sim.job("others", SimulatedExecutor.FOREVER).checkingIn().submit(1);
        sim.run(ofSeconds(1));

        double[] cores = sim.cores(ofSeconds(2), awaited, sibling, other);

        assertThat(cores[0]).isCloseTo(1, withinPercentage(5));
        assertThat(cores[1] + cores[2]).isLessThan(0.15);
    }

    @Test
    void aCriticalCallsTaskKeepsToItsGroupsCpuLimit() {
        sim.options.group("jobs", group -> group.priority(Priority.LOW).cpuLimit(CpuLimit.cores(0.5)));
        sim.load.waiting = true;
        Job job = sim.job("jobs", SimulatedExecutor.FOREVER)
                .checkingIn()
                .submittedBy(new FakeCall(Priority.CRITICAL))
                .submit(1);

        assertThat(coresOf(job)).isCloseTo(0.5, withinPercentage(5));
    }

    @Test
    void aBusyProcessWithNoRpcsRestrictsNothing() {
        Job job = spin(group -> group.priority(Priority.BACKGROUND));
        sim.otherCores = 2;

        assertThat(coresOf(job)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"NORMAL,,2", "NORMAL,true,0.1", "BACKGROUND,false,2"})
    void theSettingOverridesThePriority(Priority priority, Boolean giveWay, double cores) {
        Job job = spin(group -> Optional.ofNullable(giveWay).ifPresent(group.priority(priority)::giveWay));
        sim.load.waiting = true;

        assertThat(coresOf(job)).isCloseTo(cores, withinPercentage(5));
    }

    private static final class FakeCall implements Origin {
        private final Priority priority;
        boolean open = true;

        FakeCall(Priority priority) {
            this.priority = priority;
        }

        @Override
        public Priority givenPriority() {
            return priority;
        }

        @Override
        public Origin openCall() {
            return open ? this : null;
        }

        @Override
        public Origin call() {
            return this;
        }
    }
}
