package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.HIGH;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.cpu.internal.CallerRegistry;
import io.github.rpcresources.slots.internal.SimulatedServer.Method;
import io.github.rpcresources.testing.TestCallers;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fair shares on a simulated server of two cores. Also covers {@link LastSlot} and {@link Probation}. */
@Tag("matrix")
class FairSharesFloodTest {
    private static final int SEEDS = 5;

    private final SplittableRandom random = new SplittableRandom(1);
    private SimulatedServer server;
    private CallerRegistry callers;

    private void start(String limit, boolean fair) {
        start(limit, fair, 1);
    }

    private void start(String limit, boolean fair, long seed) {
        PoolSettings.Builder options = PoolSettings.builder().fairShare(fair);
        server = new SimulatedServer(
                limit.equals("adaptive") ? options.adaptiveLimit() : options.limit(Integer.parseInt(limit)), 2, seed);
        callers = TestCallers.registry(server.clocks());
    }

    private Method callsOf(String caller) {
        return server.method(NORMAL).from(() -> callers.forCall(caller));
    }

    private Method callsOf(String caller, Method sameMethod) {
        return server.moreCallsTo(sameMethod).from(() -> callers.forCall(caller));
    }

    private static double shareOf(Method one, double cost, Method other, double otherCost) {
        return one.goodput() * cost / (one.goodput() * cost + other.goodput() * otherCost);
    }

    @Test
    void withoutFairSharesAFloodTakesAQuietCallerDownWithIt() {
        start("4", false);
        Method quiet = callsOf("quiet").cpu(25).perSecond(8);
        callsOf("noisy", quiet).cpu(25).perSecond(800);

        server.run(30);

        assertThat(quiet.successShare()).isLessThan(0.25);
    }

    @ParameterizedTest
    @CsvSource({"8, 25, 10", "8, 50, 3", "20, 25, 10", "100, 50, 3"})
    void quietCallerIsServedFromTheOnsetOfAFloodOfAResource(int size, int millis, double timesCapacity) {
        start("adaptive", true);
        server.setResourceSize(size);
        double capacity = size * 1000.0 / millis;
        Method quiet = callsOf("quiet").sleep(millis).deadline(20L * millis).perSecond(capacity / 5);
        server.run(3);

        callsOf("noisy", quiet).sleep(millis).deadline(20L * millis).perSecond(timesCapacity * capacity);
        server.run(6);

        assertThat(quiet.successShare()).isGreaterThan(0.99);
    }

    @ParameterizedTest
    @CsvSource({"2, 25, 3", "4, 25, 3", "4, 2, 3", "adaptive, 25, 5", "adaptive, 2, 5"})
    void quietCallerIsServedPromptlyBesideAFlood(String limit, double cpuMillis, double mostSlowdown) {
        start(limit, true);
        double capacity = 2000 / cpuMillis;
        Method quiet = callsOf("quiet").cpu(cpuMillis).deadline(1000).perSecond(capacity / 10);
        server.run(30);
        double aloneMillis = quiet.latencyMillisAt(0.99);

        Method noisy = callsOf("noisy", quiet).cpu(cpuMillis).deadline(1000).perSecond(10 * capacity);
        if (limit.equals("adaptive")) {
            server.run(25); // Until the limit has seen the bottleneck, nobody waits and so nothing is shared.
        }
        server.run(30);

        assertThat(quiet.successShare()).isOne();
        assertThat(quiet.latencyMillisAt(0.99)).isLessThan(mostSlowdown * aloneMillis);
        assertThat(quiet.goodput() + noisy.goodput()).isGreaterThan(0.85 * capacity);
    }

    @Test
    void quietCallerSurvivesPausesThatMakeEveryWaiterStale() {
        start("4", true);
        Method quiet = callsOf("quiet").cpu(2).perSecond(100);
        callsOf("noisy", quiet).cpu(2).perSecond(10_000);

        for (int i = 0; i < 40; i++) {
            server.pause(80);
            server.run(0.5);
            assertThat(quiet.successShare()).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "4, 1, 1, 0, false",
        "4, 1, 1, 10, false",
        "8, 1, 1, 10, true",
        "2, 1, 1, 0, true",
        "4, 1, 3, 5, false",
        "4, 3, 1, 5, false",
        "6, 3, 1, 10, false",
        "adaptive, 1, 1, 0, false",
        "adaptive, 1, 1, 10, true",
        "adaptive, 1, 3, 10, false",
        "adaptive, 3, 1, 10, false"
    })
    void floodersGetCpuByWeightWhateverTheirCallsCost(
            String limit, double cheapWeight, double costlyWeight, int batchMillis, boolean oneMethod) {
        start(limit, true);
        callers.configure(
                List.of(TestCallers.weighted("cheap", cheapWeight), TestCallers.weighted("costly", costlyWeight)));
        Method cheap = callsOf("cheap").cpu(1).inBatches(batchMillis).perSecond(4000);
        server.run(2);
        Method costly = (oneMethod ? callsOf("costly", cheap) : callsOf("costly"))
                .cpu(20)
                .inBatches(batchMillis)
                .perSecond(400);

        server.run(5);
        server.run(10);

        assertThat(shareOf(cheap, 1, costly, 20)).isCloseTo(cheapWeight / (cheapWeight + costlyWeight), within(0.05));
        assertThat(cheap.goodput() + 20 * costly.goodput()).isGreaterThan(1600);
    }

    @ParameterizedTest
    @ValueSource(strings = {"8", "adaptive"})
    void floodersGetEqualTimeOfABottleneckThatIsNotTheCpu(String limit) {
        start(limit, true);
        server.setResourceSize(8);
        Method quick = callsOf("quick").cpu(0.2).sleep(10).perSecond(2000);
        Method slow = callsOf("slow").cpu(0.02).sleep(40).perSecond(1000);

        server.run(10);
        server.run(10);

        // An adaptive limit keeps a queue at the bottleneck, and the wait there counts as time in the slot.
        assertThat(shareOf(quick, 10, slow, 40)).isCloseTo(0.5, within(limit.equals("8") ? 0.03 : 0.2));
    }

    @Test
    void callsWhoseCpuIsUnknownAreChargedTheirTime() {
        start("2", true);
        Method cheap = callsOf("cheap").cpu(5).cpuKnown(false).perSecond(2000);
        Method costly = callsOf("costly").cpu(40).cpuKnown(false).perSecond(400);

        server.run(2);
        server.run(10);

        assertThat(shareOf(cheap, 5, costly, 40)).isCloseTo(0.5, within(0.03));
    }

    @Test
    void callerThatSleepsInItsSlotsLeavesTheCpuToOneThatComputes() {
        start("8", true);
        Method sleeping = callsOf("sleeping").sleepElsewhere(100).perSecond(1000);
        Method computing = callsOf("computing").cpu(5).perSecond(2000);

        server.run(2);
        server.run(10);

        assertThat(computing.goodput()).isGreaterThan(0.7 * 400);
        assertThat(sleeping.goodput()).isGreaterThan(0.9 * 40);
    }

    @Test
    void sharesHoldAcrossMethodLimits() {
        start("4", true);
        Method cheap = callsOf("cheap").cpu(1).perSecond(4000);
        Method costly = server.method(NORMAL, server.pool().methodLimit(4))
                .from(() -> callers.forCall("costly"))
                .cpu(20)
                .perSecond(400);

        server.run(2);
        server.run(10);

        assertThat(shareOf(cheap, 1, costly, 20)).isCloseTo(0.5, within(0.03));
    }

    @Test
    void priorityComesBeforeFairness() {
        start("4", true);
        Method light = callsOf("light").cpu(2).perSecond(1000);
        Method heavy =
                server.method(HIGH).from(() -> callers.forCall("heavy")).cpu(2).perSecond(800);

        server.run(2);
        server.run(10);

        assertThat(heavy.successShare()).isOne();
        assertThat(light.goodput()).isBetween(150.0, 250.0);
    }

    @Test
    void callerThatHadTheServerToItselfOwesNothingWhenAnotherComes() {
        start("4", true);
        Method first = callsOf("first").cpu(2).perSecond(5000);
        server.run(30);
        assertThat(first.goodput()).as("alone").isGreaterThan(950);

        Method second = callsOf("second", first).cpu(2).perSecond(5000);
        server.run(0.25);
        server.run(0.5);

        assertThat(shareOf(first, 2, second, 2)).isCloseTo(0.5, within(0.05));
    }

    @ParameterizedTest
    @CsvSource({"7, 3", "700, 300", "0.07, 0.03"})
    void returningCallerHasOnlyABriefLeadWhateverTheScaleOfTheWeights(double largerWeight, double smallerWeight) {
        start("4", true);
        callers.configure(
                List.of(TestCallers.weighted("larger", largerWeight), TestCallers.weighted("smaller", smallerWeight)));
        Method smaller = callsOf("smaller").cpu(2).perSecond(5000);
        server.run(10);

        Method larger = callsOf("larger", smaller).cpu(2).perSecond(5000);
        server.run(0.5);
        server.run(0.5);

        assertThat(shareOf(larger, 2, smaller, 2)).isCloseTo(0.7, within(0.05));
    }

    @Test
    void longCallDoesNotShutItsCallerOutWhileItRuns() {
        start("8", true);
        callers.configure(List.of(TestCallers.weighted("both", 1)));
        Method flood = callsOf("flood").cpu(2).perSecond(3000);
        Method quick = callsOf("both", flood).cpu(2).perSecond(20);
        Method report = callsOf("both").sleepElsewhere(30_000);
        server.run(1);
        report.burst(1);
        server.run(40);

        report.burst(1);
        server.run(35);

        assertThat(quick.successShare()).isOne();
    }

    @Test
    void quietCallerIsServedWhileAnotherWaitsForAMethodLimit() {
        start("8", true);
        server.method(NORMAL, server.pool().methodLimit(1))
                .from(() -> callers.forCall("held"))
                .sleepElsewhere(100)
                .perSecond(50);
        Method quiet = callsOf("quiet").cpu(2).inBatches(10).perSecond(200);
        callsOf("noisy", quiet).cpu(2).inBatches(10).perSecond(10_000);

        server.run(5);
        server.run(20);

        assertThat(quiet.successShare()).isGreaterThan(0.999);
    }

    @Test
    void floodOfCallersThatHaveUsedNextToNothingIsStillShed() {
        start("4", true);
        Method crowd = server.method(NORMAL)
                .from(() -> callers.forCall("caller-" + random.nextInt(1000)))
                .cpu(50)
                .perSecond(400);

        server.run(30);
        server.run(20);

        assertThat(crowd.latencyMillisAt(0.99)).isLessThan(400);
        int fewestWaiting = server.pool().waiting();
        server.run(1); // Shedding pauses now and then, but not for this long.
        assertThat(Math.min(fewestWaiting, server.pool().waiting())).isLessThan(20);
    }

    @Test
    void oneVeryCostlyCallIsForgottenWithinSeconds() {
        start("4", true);
        Method steady = callsOf("steady").cpu(2).perSecond(3000);
        callers.configure(List.of(TestCallers.weighted("once", 1)));
        server.run(1);
        callsOf("once").sleepElsewhere(60_000).burst(1);
        server.run(60);

        Method later = callsOf("once", steady).cpu(2).perSecond(3000);
        server.run(8);
        server.run(1);

        assertThat(shareOf(later, 2, steady, 2)).isCloseTo(0.5, within(0.05));
    }

    @ParameterizedTest
    @ValueSource(strings = {"4", "adaptive"})
    void aThousandCallersAreServedAsManyCallsAndAsPromptlyAsOne(String limit) {
        Method[] crowds = new Method[2];
        for (int fair = 0; fair < 2; fair++) {
            start(limit, fair == 1);
            crowds[fair] = server.method(NORMAL)
                    .from(() -> callers.forCall("caller-" + random.nextInt(1000)))
                    .cpu(2)
                    .deadline(250)
                    .perSecond(4000);
            server.run(5);
            server.run(10);
        }

        assertThat(crowds[1].goodput()).isGreaterThan(0.99 * crowds[0].goodput());
        assertThat(crowds[1].latencyMillisAt(0.99)).isLessThan(50);
        assertThat(server.pool().figures().waited())
                .isLessThan(server.pool().figures().arrivals() / 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"4", "adaptive"})
    void inventedNamesGetOneShareBetweenThem(String limit) {
        start(limit, true);
        Method quiet = callsOf("quiet").cpu(2).perSecond(20);
        Method busy = callsOf("busy", quiet).cpu(2).perSecond(2000);
        Method invented = server.moreCallsTo(quiet)
                .from(() -> callers.forCall("name-" + random.nextInt(100_000)))
                .cpu(2)
                .perSecond(10_000);

        server.run(5);
        server.run(20);

        assertThat(quiet.successShare()).isOne();
        assertThat(shareOf(invented, 2, busy, 2)).isBetween(0.45, 0.55);
    }

    @ParameterizedTest
    @CsvSource({"4, 2, 1", "4, 25, 1", "4, 2, 50", "adaptive, 2, 1", "adaptive, 25, 1", "adaptive, 2, 50"})
    void quietCallerIsServedBesideOneThatTakesANewNameEveryTenCalls(String limit, double cpuMillis, int namesAtOnce) {
        for (int seed = 1; seed <= SEEDS; seed++) {
            start(limit, true, seed);
            double capacity = 2000 / cpuMillis;
            Method quiet = callsOf("quiet").cpu(cpuMillis).deadline(500).perSecond(capacity / 5);
            server.run(2);

            AtomicInteger calls = new AtomicInteger();
            server.moreCallsTo(quiet)
                    .from(() -> {
                        int call = calls.getAndIncrement();
                        return callers.forCall(call % namesAtOnce + "-" + call / namesAtOnce / 10);
                    })
                    .cpu(cpuMillis)
                    .deadline(500)
                    .perSecond(10 * capacity);
            server.run(20);

            assertThat(quiet.successShare()).as("seed %d", seed).isGreaterThan(0.99);
        }
    }

    @ParameterizedTest
    @CsvSource({"4, 2, 1", "4, 20, 1", "4, 20, 2", "adaptive, 2, 1", "adaptive, 20, 1"})
    void longCallsLeaveTheLastSlotOfAFixedLimitToShortOnes(String limit, double quietRate, int slowCallers) {
        for (int seed = 1; seed <= SEEDS; seed++) {
            start(limit, true, seed);
            server.setResourceSize(4);
            Method quiet = server.method(
                            NORMAL, limit.equals("adaptive") ? server.pool().methodLimit(4) : null)
                    .from(() -> callers.forCall("quiet"))
                    .sleep(25)
                    .deadline(500)
                    .perSecond(quietRate);
            server.run(2);
            Method slow = server.moreCallsTo(quiet)
                    .from(() -> callers.forCall("slow-" + random.nextInt(slowCallers)))
                    .sleep(2000)
                    .perSecond(6);
            server.run(3 * slowCallers); // Until a call of each has ended, nobody knows that they are long.

            server.run(120);

            assertThat(quiet.successShare()).as("seed %d", seed).isGreaterThan(0.99);
            assertThat(slow.goodput()).as("three slots, with seed %d", seed).isCloseTo(1.5, within(0.1));
        }
    }

    @Test
    void longCallsGetEverySlotWhileNobodyAsImportantHasShortOnes() {
        start("4", true);
        Method slow = callsOf("slow").sleep(2000).perSecond(6);
        server.run(30);
        assertThat(slow.goodput()).as("alone").isGreaterThan(1.8);

        Method quiet = callsOf("quiet", slow).sleep(25).perSecond(5);
        server.run(10);
        quiet.perSecond(0);
        server.run(8);
        server.run(30);
        assertThat(slow.goodput()).as("once the other has left").isGreaterThan(1.9);

        server.method(LOW).from(() -> callers.forCall("low")).sleep(25).perSecond(5);
        server.run(30);
        assertThat(slow.goodput()).as("beside a less important one").isGreaterThan(1.9);
    }

    @Test
    void longCallsGetTheirShareBesideAFloodOfShortOnes() {
        start("8", true);
        Method quick = callsOf("quick").sleep(25).perSecond(1000);
        Method slow = callsOf("slow").sleep(1000).perSecond(30);

        server.run(10);
        server.run(60);

        assertThat(shareOf(slow, 1000, quick, 25)).isCloseTo(0.5, within(0.1));
    }

    @Test
    void newCallersFirstCallsAreServedBesideAFloodWithNoName() {
        start("4", true);
        Method unnamed = callsOf(null).cpu(2).perSecond(10_000);
        server.run(2);

        Method newcomer = callsOf("newcomer", unnamed).cpu(2).perSecond(5);
        server.run(5);

        assertThat(newcomer.successShare()).isOne();
    }
}
