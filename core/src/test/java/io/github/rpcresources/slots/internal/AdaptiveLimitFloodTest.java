package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.HIGH;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The adaptive limit, with default settings throughout, on a simulated server that has a bottleneck.
 *
 * <p>Also covers {@code Tuner}, {@code Trial}, {@code Round}, {@code RecentCalls}, {@code FloodWatch}, {@code Stakes} and
 * {@code CoreLimit}.
 */
class AdaptiveLimitFloodTest {
    private SimulatedServer server = adaptiveServer(2);
    private SimulatedServer.Method critical = server.method(CRITICAL).deadline(250);
    private SimulatedServer.Method low = server.method(LOW).deadline(250);

    private static SimulatedServer adaptiveServer(int cores) {
        return new SimulatedServer(PoolSettings.builder().adaptiveLimit(), cores);
    }

    private double goodput() {
        return critical.goodput() + low.goodput();
    }

    /** Floods the server, from a cold start or from rest, and checks the onset. The figures are those of what follows. */
    private void flood(double perSecond, boolean cold) {
        critical.perSecond(200);
        if (!cold) {
            server.run(2);
        }
        low.perSecond(perSecond - 200);
        server.run(2);
        assertThat(critical.successShare()).as("at the onset").isOne();
        server.run(8);
        assertThat(critical.successShare()).isOne();
    }

    @Test
    void cpuFloodAmongEqualsWaitsInThePoolAndNotForTheCores() {
        server = adaptiveServer(2);
        var calls = server.method(NORMAL).deadline(500).cpu(2).perSecond(300);
        server.run(2);

        calls.perSecond(3000);
        server.run(0.3);

        assertThat(server.pool().inUse()).isLessThan(12);
        assertThat(server.pool().waiting()).isGreaterThan(100);
    }

    @ParameterizedTest
    @CsvSource({"2, 3, false, true", "2, 6, false, false", "2, 6, true, true", "8, 3, true, false"})
    void cpuFloodIsShed(int cores, int timesCapacity, boolean exponential, boolean cold) {
        server = adaptiveServer(cores);
        critical = server.method(CRITICAL).deadline(250).cpu(2).exponential(exponential);
        low = server.method(LOW).deadline(250).cpu(2).exponential(exponential);

        flood(timesCapacity * cores * 500, cold);

        assertThat(critical.latencyMillisAt(0.99)).isLessThan(exponential ? 60 : 15);
        assertThat(goodput()).isGreaterThan(0.96 * cores * 500);
        assertThat(server.limitAt(0.5)).isBetween(2 * cores, 3 * cores + 6);
        assertThat(server.pool().snapshot().limitReason()).startsWith("The CPU is the bottleneck");
    }

    @Test
    void cpuFloodIsShedThoughOtherProcessesKeepThisOneFromSeemingSaturated() {
        server.setBusyThreads(0, 6);
        critical.cpu(2);
        low.cpu(2);

        flood(3000, false);

        assertThat(critical.latencyMillisAt(0.99)).isLessThan(35);
        assertThat(goodput()).isGreaterThan(500);
    }

    @ParameterizedTest
    @CsvSource({
        "8, 10, 3, false, true",
        "8, 10, 6, false, true",
        "8, 10, 3, false, false",
        "8, 10, 6, false, false",
        "8, 10, 1.2, false, false",
        "8, 10, 3, true, false",
        "4, 10, 3, false, false",
        "100, 50, 1.5, false, false"
    })
    void floodOfAResourceIsShed(int size, double millis, double timesCapacity, boolean exponential, boolean cold) {
        double capacity = size * 1000 / millis;
        server.setResourceSize(size);
        critical.deadline(25 * (long) millis).sleep(millis).exponential(exponential);
        low.deadline(25 * (long) millis).sleep(millis).exponential(exponential);

        flood(timesCapacity * capacity, cold);

        assertThat(critical.latencyMillisAt(0.99)).isLessThan((exponential ? 8 : size < 8 ? 7 : 3.5) * millis);
        assertThat(goodput()).isGreaterThan((exponential ? 0.94 : 0.98) * capacity);
        assertThat(server.limitAt(0.5)).isBetween(size + 1, 3 * size + 6);
        assertThat(server.pool().snapshot().limitReason()).startsWith("Something that calls wait for");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 200})
    void floodThatComesBackAgainAndAgainCostsNoCriticalCall(int criticalPerSecondBetween) {
        server.setResourceSize(8);
        critical.sleep(2).perSecond(200);
        low.sleep(60).perSecond(40);
        server.run(4);

        for (int flood = 0; flood < 100; flood++) {
            critical.perSecond(200);
            low.perSecond(400);
            server.run(4);
            assertThat(critical.successShare()).as("in flood %d", flood).isOne();

            critical.perSecond(criticalPerSecondBetween);
            low.perSecond(0);
            server.run(3);
        }
    }

    @Test
    void floodThatOverrunsTheQueueBeforeItIsProvenIsShedWithinSeconds() {
        server.setResourceSize(100);
        critical.deadline(1000).sleep(50).perSecond(200);
        low.deadline(1000).sleep(50).perSecond(5800);
        server.run(6);

        server.run(3);

        assertThat(critical.successShare()).isOne();
        assertThat(goodput()).isGreaterThan(0.95 * 2000);
    }

    @Test
    void floodOfSlowCallsWithNoDeadlineIsShed() {
        server.setResourceSize(10);
        var important = server.method(CRITICAL).sleep(300).perSecond(5);
        var rest = server.method(LOW).sleep(300).perSecond(100);
        server.run(40);

        server.run(20);

        assertThat(important.successShare()).isOne();
        assertThat(important.latencyMillisAt(0.9)).isLessThan(1200);
        assertThat(important.goodput() + rest.goodput()).isGreaterThan(31);
    }

    @ParameterizedTest
    @CsvSource({"64, 20, true", "48, 50, true", "48, 50, false"})
    void fixedNumberOfClientsThatSaturateTheCpuIsLimited(int clients, double cpuMillis, boolean cpuKnown) {
        critical.cpu(2).perSecond(50);
        var costly = server.method(LOW).cpu(cpuMillis).cpuKnown(cpuKnown).clients(clients);
        server.run(8);
        assertThat(critical.successShare()).isOne();

        server.run(10);

        assertThat(critical.successShare()).isOne();
        assertThat(costly.goodput()).isGreaterThan(0.95 * 1900 / cpuMillis);
        assertThat(server.limitAt(0.75)).isLessThan(cpuKnown ? 16 : 64);
    }

    @ParameterizedTest
    @ValueSource(doubles = {20, 50, 200})
    void floodOfCostlyCallsIsStoppedBeforeAnyOfItHasEnded(double cpuMillis) {
        double capacity = 2000 / cpuMillis;
        critical.cpu(2).perSecond(200);
        var costly = server.method(LOW).cpu(cpuMillis).perSecond(0.3 * capacity);
        server.run(5);

        costly.perSecond(3 * capacity);
        server.run(4);

        assertThat(server.limitAt(1)).isLessThan(30);
        assertThat(critical.latencyMillisAt(1)).isLessThan(100);
        assertThat(costly.goodput()).isGreaterThan(0.6 * capacity);
    }

    @Test
    void floodOfCallsThatTheirCallersAbandonLeavesRoomOnItsResource() {
        server.setResourceSize(8);
        critical.sleep(2).perSecond(200);
        var abandoned = server.method(LOW).sleep(60).deadline(20).perSecond(40);
        server.run(1);

        abandoned.perSecond(400);
        server.run(8);

        assertThat(critical.successShare()).isOne();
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
        assertThat(server.limitAt(0.5)).isBetween(11, 30);
        assertThat(goodput()).isGreaterThan(0.9 * 500);

        server.setResourceSize(40);
        server.run(2);
        server.run(2);
        assertThat(goodput()).isGreaterThan(0.9 * 2000);
    }

    @Test
    void handlersThatBecomeSlowerInAFloodKeepTheirResourceFull() {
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
        assertThat(critical.successShare()).isOne();

        server.run(15);

        assertThat(critical.successShare()).isOne();
        assertThat(costly.goodput()).isGreaterThan(0.95 * 38);
        assertThat(server.limitAt(0.5)).isBetween(3, 12);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void callsThatWaitElsewhereAreServedBesideAFlood(boolean onCpu) {
        server.setResourceSize(10);
        critical.cpu(onCpu ? 2 : 0.02).sleep(onCpu ? 0 : 10);
        low.cpu(onCpu ? 2 : 0.02).sleep(onCpu ? 0 : 10);
        var waiting = server.method(NORMAL).sleepElsewhere(50).perSecond(1000);
        server.method(NORMAL).sleepElsewhere(5000).clients(100);

        flood(3000, false);

        assertThat(waiting.successShare()).isGreaterThan(0.995);
        assertThat(critical.latencyMillisAt(0.99)).isLessThan(50);
        assertThat(goodput()).isGreaterThan(0.9 * 990);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void slowMethodThatSharesNothingIsServedBesideAFlood(long seed) {
        server = new SimulatedServer(PoolSettings.builder().adaptiveLimit(), 2, seed);
        server.setResourceSize(4);
        var flooded = server.method(NORMAL).sleep(25).deadline(1000).perSecond(50);
        var slow = server.method(NORMAL)
                .sleepElsewhere(200)
                .giveOrTake(0.3)
                .deadline(1000)
                .perSecond(100);
        server.run(3);

        flooded.perSecond(800);
        server.run(10);

        assertThat(slow.successShare()).isOne();
        assertThat(flooded.goodput()).isGreaterThan(0.9 * 160);
    }

    @Test
    void suddenFloodOfASmallResourceNeverGetsInAheadOfCriticalCalls() {
        for (long seed = 1; seed <= 40; seed++) {
            server = new SimulatedServer(PoolSettings.builder().adaptiveLimit(), 2, seed);
            server.setResourceSize(2);
            var important = server.method(CRITICAL).sleep(25).deadline(1000).perSecond(10);
            var rest = server.method(NORMAL).sleep(25).deadline(1000).perSecond(40);
            server.run(3);

            rest.perSecond(30 * 40);
            server.after(3, () -> rest.perSecond(40));
            server.run(10);

            assertThat(important.successShare()).as("with seed %d", seed).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({"true, The CPU is the bottleneck", "false, Something that calls wait for"})
    void floodOnAStarvedHostIsShedForTheRightReason(boolean onCpu, String reason) {
        server.setBusyThreads(0, 6);
        server.setResourceSize(4);
        critical.deadline(1000).cpu(onCpu ? 10 : 0.2).sleep(onCpu ? 0 : 25).perSecond(10);
        low.deadline(1000).cpu(onCpu ? 10 : 0.2).sleep(onCpu ? 0 : 25).perSecond(10);
        server.run(3);

        low.perSecond(600);
        server.run(6);

        assertThat(critical.successShare()).isOne();
        assertThat(server.pool().snapshot().limitReason()).startsWith(reason);
    }

    @Test
    void ofTwoMethodsThatFloodOneResourceTheMoreImportantGetsMost() {
        server.setResourceSize(20);
        var high = server.method(HIGH).sleep(20).deadline(500).perSecond(100);
        low.sleep(20).perSecond(3000);
        server.run(4);
        high.perSecond(1500);
        server.run(6);

        server.run(4);

        assertThat(high.goodput()).isGreaterThan(4 * low.goodput());
        assertThat(high.goodput() + low.goodput()).isGreaterThan(950);
    }

    @Test
    void manyMethodsThatFloodTheCpuTogetherShareAFewSlots() {
        critical.cpu(10).perSecond(20);
        List<SimulatedServer.Method> methods = Stream.generate(
                        () -> server.method(LOW).deadline(1000).cpu(10).perSecond(2))
                .limit(40)
                .toList();
        server.run(10);

        methods.forEach(method -> method.perSecond(15));
        server.run(8);

        assertThat(critical.successShare()).isOne();
        assertThat(methods.stream().mapToDouble(SimulatedServer.Method::goodput).sum())
                .isGreaterThan(0.8 * 180);
    }

    @Test
    void downstreamThatHangsHoldsUpNoOtherMethodAndIsServedAgainOnceItAnswers() {
        var hanging = server.method(NORMAL)
                .deadline(500)
                .stopsAtDeadline()
                .sleepElsewhere(20)
                .perSecond(400);
        var healthy = server.method(NORMAL).deadline(250).sleepElsewhere(5).perSecond(200);
        server.run(2);

        hanging.sleepElsewhere(60_000);
        server.run(10);
        assertThat(healthy.successShare()).isGreaterThan(0.995);

        hanging.sleepElsewhere(100);
        server.run(3);
        server.run(3);
        assertThat(hanging.successShare()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void recoversFromAFloodAtOnceAndIsReadyForTheNext(boolean onCpu) {
        server.setResourceSize(10);
        critical.cpu(onCpu ? 2 : 0.02).sleep(onCpu ? 0 : 10);
        low.cpu(onCpu ? 2 : 0.02).sleep(onCpu ? 0 : 10);
        for (int i = 0; i < 2; i++) {
            flood(6000, true);

            low.perSecond(100);
            server.run(0.25);
            server.run(3);

            assertThat(low.successShare()).isOne();
            assertThat(low.latencyMillisAt(0.9)).isLessThan(15);
            assertThat(server.pool().snapshot().limitReason()).contains("refuses nothing");
        }
    }

    @Test
    void slotsHeldByStreamsAreAddedToTheLimit() {
        Workload stream = server.pool().workload("method", null);
        IntStream.range(0, 30).forEach(i -> server.pool().occupy(stream));
        low.cpu(2).perSecond(3000);
        server.run(4);

        server.run(4);

        assertThat(low.goodput()).isGreaterThan(950);
        assertThat(server.limitAt(0.5)).isBetween(33, 45);
    }

    @Test
    void findsTheLimitWithNoCpuClocks() {
        server.breakCpuClocks();
        critical.cpu(2);
        low.cpu(2);

        flood(3000, false);

        assertThat(goodput()).isGreaterThan(950);
        assertThat(server.limitAt(0.5)).isBetween(3, 25);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void limitThatIsNotEnforcedStillShowsWhoWouldHaveWaited(boolean onCpu) {
        server = new SimulatedServer(PoolSettings.builder().adaptiveLimit().enforce(false), 2);
        server.setResourceSize(10);
        var calls =
                server.method(LOW).cpu(onCpu ? 2 : 0.02).sleep(onCpu ? 0 : 10).perSecond(300);
        server.run(2);
        assertThat(server.pool().snapshot().wouldWait()).isZero();

        calls.perSecond(1500);
        server.run(3);

        assertThat(server.pool().figures().waited() + server.pool().figures().rejected())
                .isZero();
        assertThat(server.pool().snapshot().wouldWait()
                        + server.pool().snapshot().wouldReject())
                .isGreaterThan(2000);
    }
}
