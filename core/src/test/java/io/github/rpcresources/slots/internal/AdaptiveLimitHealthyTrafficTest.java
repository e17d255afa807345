package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The adaptive limit on a simulated server with no bottleneck, where it must serve all that a stock server would.
 *
 * <p>Also covers {@code Allowance}, {@code Census}, {@code Generation}, {@code Run} and {@code RunLog}.
 */
class AdaptiveLimitHealthyTrafficTest {
    private SimulatedServer server = new SimulatedServer(PoolSettings.builder().adaptiveLimit(), 2);

    private void assertAllAreServed(double seconds, SimulatedServer.Method... methods) {
        server.run(seconds);
        assertThat(server.pool().figures().rejected()).isZero();
        assertThat(methods)
                .allSatisfy(method -> assertThat(method.successShare()).isOne());
    }

    @ParameterizedTest
    @CsvSource({
        "20, 200, 400, 60000",
        "20, 200, 400, 300",
        "100, 1000, 100, 60000",
        "100, 1000, 100, 2000",
        "5, 50, 3000, 250"
    })
    void downstreamWithSpareCapacitySlowsDown(double before, double after, double perSecond, long deadline) {
        var calls = server.method(NORMAL).sleep(before).deadline(deadline).perSecond(perSecond);
        server.run(3);

        calls.sleep(after);

        assertAllAreServed(15, calls);
        assertThat(calls.latencyMillisAt(0.5)).isLessThan(1.1 * after);
    }

    @ParameterizedTest
    @CsvSource({"20, 200, 400, 3, 300", "20, 200, 400, 3, 60000", "20, 100, 400, 10, 300", "5, 50, 1000, 5, 250"})
    void trafficMultipliesJustAsADownstreamSlowsDown(
            double before, double after, double perSecond, double growth, long deadline) {
        var calls = server.method(NORMAL).sleep(before).deadline(deadline).perSecond(perSecond);
        server.run(3);

        calls.sleep(after).perSecond(growth * perSecond);
        server.run(5);

        assertThat(server.pool().figures().rejected()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "0, 1.05", "1, 1", "1, 1.05"})
    void downstreamSlowsGraduallyWhileTrafficMayRise(double sigma, double growth) {
        var calls = server.method(NORMAL).logNormal(sigma).sleep(20).perSecond(300);
        server.run(2);

        for (int step = 1; step <= 30; step++) {
            calls.sleep(20 + 10 * step).perSecond(300 * Math.pow(growth, step));
            assertAllAreServed(0.25, calls);
        }
        assertAllAreServed(5, calls);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 5000})
    void longPollsLeaveRoomForOtherCalls(int clients) {
        var critical = server.method(CRITICAL).deadline(250).perSecond(100);
        var normal = server.method(NORMAL).deadline(250).perSecond(100);
        var polls = server.method(NORMAL).sleep(20_000).clients(clients);

        assertAllAreServed(45, critical, normal, polls);
        assertThat(normal.latencyMillisAt(0.99)).isLessThan(2);
    }

    @ParameterizedTest
    @CsvSource({"500, 100", "2000, 100", "30000, 40"})
    void surgeOfCallsThatHaveBecomeSlowIsServedBesideCriticalOnesThatItDoesNotSlow(double millis, double perSecond) {
        var critical = server.method(CRITICAL).sleep(5).deadline(250).perSecond(10);
        var calls = server.method(NORMAL).sleep(20).perSecond(10);
        server.run(3);

        calls.sleep(millis).perSecond(perSecond);

        assertAllAreServed(60, critical, calls);
    }

    @Test
    void coresBeyondThoseThatWereStatedAreUsed() {
        server = new SimulatedServer(PoolSettings.builder().adaptiveLimit(), 64);
        server.stateCores(2);
        var critical = server.method(CRITICAL).cpu(2).deadline(250).perSecond(10);
        var calls = server.method(NORMAL).cpu(10).perSecond(1000);

        assertAllAreServed(10, critical, calls);
    }

    @Test
    void pollsThatRunIntoTheirDeadlinesAreNotRefused() {
        var polls = server.method(NORMAL)
                .sleepElsewhere(60_000)
                .deadline(500)
                .stopsAtDeadline()
                .clients(15);
        server.run(3);

        polls.clients(200);
        server.run(5);

        assertThat(server.pool().figures().rejected()).isZero();
    }

    @Test
    void longPollsThatEndAtAnyTimeAreServed() {
        var polls = server.method(NORMAL).sleep(5000).exponential(true).clients(500);

        assertAllAreServed(60, polls);
    }

    @ParameterizedTest
    @ValueSource(longs = {400, 60_000})
    void burstsMeetAMethodThatHasBecomeSlower(long deadline) {
        var calls = server.method(NORMAL).sleep(50).deadline(deadline).perSecond(50);
        server.run(3);
        calls.sleep(200);

        for (int i = 0; i < 5; i++) {
            assertAllAreServed(5, calls);
            calls.burst(300);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {150, 1000})
    void waitsHaveALongTail(int perSecond) {
        var calls = server.method(NORMAL).sleep(60).logNormal(1.32).perSecond(perSecond);

        assertAllAreServed(30, calls);
    }

    @ParameterizedTest
    @CsvSource({"3000, 50, 250, 0", "100, 1000, 2000, 0", "3000, 50, 250, 2"})
    void coldServerMeetsFullTraffic(double perSecond, double millis, long deadline, int compilerThreads) {
        server.setBusyThreads(compilerThreads, 0);
        var calls =
                server.method(NORMAL).cpu(0.1).sleep(millis).deadline(deadline).perSecond(perSecond);

        assertAllAreServed(5, calls);
    }

    @Test
    void coldCallsThatComputeAndThenWaitAreServedBesideACompiler() {
        server.setBusyThreads(1, 0);
        var calls = server.method(NORMAL).cpu(2).sleep(50).perSecond(400);

        assertAllAreServed(8, calls);
    }

    @Test
    void firstCallsThatLoadClassesDoNotMakeAMethodCostly() {
        var calls = server.method(NORMAL).cpu(200).sleep(50).deadline(1000);
        calls.burst(3);
        server.run(1);
        server.setBusyThreads(2, 0);
        server.run(1);

        calls.cpu(0.1).perSecond(3000);

        assertAllAreServed(5, calls);
    }

    @Test
    void methodThatComputesBeginsToWaitForASlowDownstream() {
        var calls = server.method(NORMAL).cpu(2).sleep(0.5).perSecond(500);
        server.run(3);

        calls.sleep(200);

        assertAllAreServed(8, calls);
    }

    @Test
    void busyProcessIsNoBottleneckForCallsThatWaitWithUnknownCpu() {
        server.setBusyThreads(2, 0);
        var calls = server.method(NORMAL).cpuKnown(false).sleep(50).perSecond(1000);

        assertAllAreServed(12, calls);
    }

    @ParameterizedTest
    @CsvSource({"0.02, 20, 2000", "2, 0, 400"})
    void garbageCollectionPausesTheServer(double cpuMillis, double sleepMillis, double perSecond) {
        var calls = server.method(NORMAL).cpu(cpuMillis).sleep(sleepMillis).perSecond(perSecond);

        for (int i = 0; i < 6; i++) {
            assertAllAreServed(2, calls);
            server.pause(100 * i + 100);
        }
    }

    @Test
    void settingsThatLeaveNoRoomToWaitRefuseNothingEither() {
        server = new SimulatedServer(
                PoolSettings.builder().adaptiveLimit().queueCapacity(3).maxWait(Duration.ofMillis(1)), 2);
        var calls = server.method(NORMAL).sleep(200).perSecond(1000);

        assertAllAreServed(2, calls);
        assertThat(IntStream.range(0, 1000))
                .allMatch(i -> server.pool().tryAcquire(LOW).isPresent());
    }

    @Test
    void methodLimitStillHolds() {
        var limited =
                server.method(NORMAL, server.pool().methodLimit(2)).sleep(10).perSecond(1000);
        var other = server.method(LOW).sleep(100).perSecond(1000);
        server.run(2.5);

        server.run(3);

        assertThat(limited.goodput()).isBetween(180.0, 200.0);
        assertThat(limited.latencyMillisAt(0.9)).as("it is shed, not queued").isLessThan(40);
        assertThat(other.successShare()).isOne();
    }
}
