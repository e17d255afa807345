package io.github.rpcresources.executor.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.executor.internal.Simulation.Job;
import io.github.rpcresources.policy.Priority;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two cores, so the default target is 1.8 cores and the floor is 0.1. */
class GivingWayTest {
    private final Simulation sim = new Simulation();

    private Job spin(Consumer<GroupOptions> settings) {
        sim.options.threads(2).group("jobs", settings);
        Job job = sim.job("jobs", Simulation.FOREVER).checkingIn().submit(2);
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
        assertThat(sim.group("jobs").totals.throttledNanos(ThrottleReason.RPCS, sim.clocks.nanoTime()))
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
}
