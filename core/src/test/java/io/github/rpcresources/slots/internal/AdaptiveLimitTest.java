package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The adaptive limit, with default settings throughout, on a simulated server. */
class AdaptiveLimitTest {
    private Simulation server = adaptiveServer(2);
    private Simulation.Method critical = server.method(CRITICAL).deadline(250);
    private Simulation.Method low = server.method(LOW).deadline(250);

    private static Simulation adaptiveServer(int cores) {
        return new Simulation(PoolSettings.builder().adaptiveLimit(), cores);
    }

    private double goodput() {
        return critical.goodput() + low.goodput();
    }

    @ParameterizedTest
    @CsvSource({"2, 3, false", "2, 6, true", "8, 3, true"})
    void settlesALittleAboveTheCoresForCpuBoundHandlers(int cores, int timesCapacity, boolean exponential) {
        double capacity = cores * 500;
        server = adaptiveServer(cores);
        critical = server.method(CRITICAL)
                .deadline(250)
                .cpu(2)
                .exponential(exponential)
                .perSecond(0.2 * capacity);
        low = server.method(LOW)
                .deadline(250)
                .cpu(2)
                .exponential(exponential)
                .perSecond((timesCapacity - 0.2) * capacity);
        server.run(3);
        assertThat(critical.successShare()).as("from a cold start").isGreaterThan(0.999);

        server.run(6);

        assertThat(critical.successShare()).isOne();
        assertThat(critical.latencyMillisAt(0.99)).isLessThan(exponential ? 40 : 12);
        assertThat(goodput()).isGreaterThan(0.95 * capacity);
        assertThat(server.limitAt(0)).isGreaterThan(cores);
        assertThat(server.limitAt(1)).isLessThanOrEqualTo(2 * cores + 4);
    }

    @ParameterizedTest
    @CsvSource({"4, 10, false", "10, 10, false", "10, 10, true", "100, 50, false"})
    void settlesALittleAboveTheSizeOfAResourceThatHandlersSleepOn(int size, double millis, boolean exponential) {
        double capacity = size * 1000 / millis;
        server.setResourceSize(size);
        critical.sleep(millis).exponential(exponential).perSecond(0.2 * capacity);
        low.sleep(millis).exponential(exponential).perSecond(2.8 * capacity);
        server.run(4);

        server.run(15);

        assertThat(critical.successShare()).isGreaterThan(0.999);
        assertThat(goodput()).isGreaterThan(0.94 * capacity);
        assertThat(server.limitAt(0.25)).isGreaterThan(size);
        assertThat(server.limitAt(0.95)).isLessThanOrEqualTo(2 * size + 3);
    }

    @Test
    void followsCapacityDownAndUpWithinSeconds() {
        server.setResourceSize(40);
        critical.sleep(20).perSecond(100);
        low.sleep(20).perSecond(4000);
        server.run(4);

        server.setResourceSize(10);
        server.run(3);
        server.run(2);
        assertThat(server.limitAt(1)).isBetween(11, 20);
        assertThat(goodput()).isGreaterThan(0.9 * 500);

        server.setResourceSize(40);
        server.run(2);
        server.run(2);
        assertThat(goodput()).isGreaterThan(0.9 * 2000);
    }

    @Test
    void handlersThatBecomeSlowerAreNotMistakenForCongestion() {
        server.setResourceSize(40);
        low.sleep(20).perSecond(3000);
        server.run(4);

        low.sleep(60);
        server.run(3);
        server.run(5);

        assertThat(low.goodput()).isGreaterThan(0.9 * 40 * 1000 / 60);
    }

    @Test
    void cheapCallsGetThroughAFloodOfCostlyOnes() {
        critical.cpu(0.2).perSecond(500);
        var costly = server.method(LOW).cpu(50).perSecond(110);
        server.run(8);

        server.run(15);

        assertThat(critical.successShare()).isGreaterThan(0.999);
        assertThat(costly.goodput()).isGreaterThan(0.95 * 38);
        assertThat(server.limitAt(0.5)).isBetween(3, 8);
    }

    @Test
    void leavesRoomForWaitingHandlersBesideACpuFlood() {
        critical.cpu(2).perSecond(200);
        low.cpu(2).perSecond(2800);
        var waiting = server.method(NORMAL).sleep(50).perSecond(1000);
        server.run(4);

        server.run(10);

        assertThat(waiting.successShare()).isGreaterThan(0.99);
        assertThat(critical.latencyMillisAt(0.99)).isLessThan(50);
        assertThat(goodput()).isGreaterThan(0.85 * 990);
    }

    @Test
    void refusesNothingAtModerateLoadAndRecoversFromAFloodAtOnce() {
        low.cpu(2).exponential(true).perSecond(600);
        server.run(10);
        assertThat(low.successShare()).isOne();
        double usualMillis = low.latencyMillisAt(0.9);

        low.perSecond(3000);
        server.run(3);
        low.perSecond(600);
        server.run(0.5);
        server.run(5);

        assertThat(low.successShare()).isOne();
        assertThat(low.latencyMillisAt(0.9)).isLessThan(1.3 * usualMillis);
    }

    @Test
    void slotsHeldByStreamsAreAddedToTheLimit() {
        MethodProfile stream = server.pool().profile(null);
        IntStream.range(0, 30).forEach(i -> server.pool().occupy(stream));
        low.cpu(2).perSecond(3000);
        server.run(4);

        server.run(4);

        assertThat(low.goodput()).isGreaterThan(950);
        assertThat(server.limitAt(0.5)).isBetween(33, 40);
    }

    @Test
    void callsThatNeverEndRaiseTheLimitOnlySoFar() {
        low.sleep(3_600_000).perSecond(100);

        server.run(20);

        assertThat(server.pool().inUse()).isEqualTo(80);
    }

    @Test
    void probeEndsWhenTrafficStops() {
        server.setResourceSize(10);
        low.sleep(10).perSecond(3000);
        server.run(3);
        while (server.pool().limit() > 10) {
            server.run(0.025);
        }

        low.perSecond(0);
        server.run(0.2);
        server.tick();

        assertThat(server.pool().limit()).isGreaterThan(10);
    }

    @Test
    void findsTheLimitWithNoCpuClocks() {
        server.breakCpuClocks();
        low.cpu(2).perSecond(3000);
        server.run(3);

        server.run(10);

        assertThat(low.goodput()).isGreaterThan(950);
        assertThat(server.limitAt(0.5)).isBetween(3, 8);
    }

    @Test
    void limitThatIsNotEnforcedStillShowsWhoWouldHaveWaited() {
        server = new Simulation(PoolSettings.builder().adaptiveLimit().enforce(false), 2);
        var calls = server.method(LOW).cpu(2).perSecond(300);
        server.run(2);
        assertThat(server.pool().wouldWait()).isZero();

        calls.perSecond(1300);
        server.run(2);

        assertThat(server.pool().waited() + server.pool().rejected()).isZero();
        assertThat(server.pool().wouldWait() + server.pool().wouldReject()).isGreaterThan(2000);
    }
}
