package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.BACKGROUND;
import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.HIGH;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue under simulated traffic, behind a fixed limit that lets through 1000 calls a second. */
class OverloadDetectorTest {
    private final SimulatedServer server =
            new SimulatedServer(PoolSettings.builder().limit(10), 2);

    private SimulatedServer.Method method(Priority priority) {
        return server.method(priority).sleep(9.7);
    }

    @Test
    void floodIsShedEarlyAndLowestFirstWhileTheSlotsStayBusy() {
        var critical = method(CRITICAL).perSecond(200);
        var low = method(LOW).perSecond(2800);
        var background = method(BACKGROUND).perSecond(20);
        server.run(1);
        long shedBefore = server.pool().figures().rejected(RefusalReason.OVERLOAD);
        long refusedBefore = server.pool().figures().rejected();
        long waitedBefore = server.pool().figures().waited();

        server.run(3);

        assertThat(critical.successShare()).isOne();
        assertThat(background.successShare()).isLessThan(0.05);
        assertThat(critical.goodput() + low.goodput()).isGreaterThan(980);
        assertThat(server.pool().waiting()).isLessThan(20);
        assertThat(server.pool().figures().rejected(RefusalReason.OVERLOAD) - shedBefore)
                .isEqualTo(server.pool().figures().rejected() - refusedBefore)
                .isGreaterThan(5500);
        assertThat(server.pool().figures().waited() - waitedBefore)
                .as("most are refused without queueing")
                .isLessThan(4500);
        assertThat(low.latencyMillisAt(0.5)).as("the newest is served").isLessThan(14);
        assertThat(low.latencyMillisAt(1)).isLessThan(32);
    }

    @Test
    void burstIsQueuedThoughOrdinaryTrafficGoesOn() {
        var low = method(LOW).perSecond(400);
        server.run(1);

        low.burst(500);
        server.run(2);

        assertThat(server.pool().figures().rejected()).isZero();
        assertThat(low.latencyMillisAt(1)).isGreaterThan(400);
    }

    @Test
    void shortSurgeIsQueued() {
        var low = method(LOW).perSecond(3000);
        server.run(0.15);
        low.perSecond(500);

        server.run(2);

        assertThat(server.pool().figures().waited()).isGreaterThan(400);
        assertThat(server.pool().figures().rejected()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void patientClientsWithOneCallEachAreNeverRefused(boolean adaptive) {
        PoolSettings.Builder options = PoolSettings.builder();
        SimulatedServer stable = new SimulatedServer(adaptive ? options.adaptiveLimit() : options.limit(8), 2);
        stable.setResourceSize(8);
        var clients = stable.method(NORMAL).sleep(25).clients(40);

        stable.run(20);

        assertThat(clients.refusals()).isZero();
        assertThat(clients.goodput()).isGreaterThan(0.98 * 8 * 1000 / 25);
    }

    @Test
    void clientsThatCallAgainAtOnceAreNoLongerShedSoonAfterAFlood() {
        var clients = method(NORMAL).clients(100);
        var flood = server.moreCallsTo(clients).sleep(9.7).perSecond(3000);
        server.run(4);
        flood.perSecond(0);
        server.run(5);

        server.run(3);

        assertThat(clients.refusals()).isZero();
    }

    @Test
    void queueBehindAStuckHandlerIsNotShed() {
        TestPool test = TestPool.withLimit(1);
        TestTicket stuck = test.arrive(LOW);
        List<TestTicket> waiters = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            waiters.add(test.arrive(LOW));
            test.passMillis(1);
        }

        stuck.finish(-1);
        for (TestTicket waiter : waiters) {
            assertThat(waiter.started()).isTrue();
            test.passMillis(1);
            waiter.finish(-1);
        }
    }

    @Test
    void lineThatKeepsEmptyingByServingIsNotShedForEarlierRefusals() {
        TestPool test =
                new TestPool(PoolSettings.builder().limit(1).queueCapacity(8).maxWait(Duration.ofMinutes(1)));
        for (int round = 0; round < 10; round++) {
            List<TestTicket> burst = test.arrive(12, LOW);
            burst.forEach(ticket -> ticket.finish(-1));
            test.passMillis(500);
        }

        assertThat(test.pool.figures().rejected(RefusalReason.QUEUE_FULL)).isEqualTo(30);
        assertThat(test.pool.figures().rejected(RefusalReason.OVERLOAD)).isZero();
    }

    @Test
    void sheddingStopsSoonAfterTheFloodEvenIfTheServerStaysBusy() {
        var low = method(LOW).perSecond(3000);
        server.run(2);
        low.perSecond(900);
        server.run(0.5);

        server.run(5);

        assertThat(low.successShare()).isOne();
    }

    @Test
    void floodedMethodLimitIsShedAlone() {
        MethodLimit methodLimit = server.pool().methodLimit(2);
        var flood = server.method(HIGH, methodLimit).sleep(9.7).perSecond(1000);
        var other = method(LOW).perSecond(600);
        server.run(2.5);

        server.run(3);

        assertThat(flood.goodput()).isCloseTo(200, withinPercentage(3));
        assertThat(flood.latencyMillisAt(1)).isLessThan(32);
        assertThat(other.successShare()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"1, 10", "4, 2", "10, 50"})
    void hardlyAnythingIsRefusedAtModerateLoad(int slots, double runMillis) {
        SimulatedServer small = new SimulatedServer(PoolSettings.builder().limit(slots), 2);
        double perSecond = 0.6 * slots * 1000 / runMillis;
        var calls =
                small.method(NORMAL).sleep(runMillis - 0.3).exponential(true).perSecond(perSecond);

        small.run(20_000 / perSecond);

        assertThat(calls.successShare()).isGreaterThan(0.999);
    }
}
