package io.github.rpcresources.advice.internal;

import static io.github.rpcresources.time.TimeKind.CORE;
import static io.github.rpcresources.time.TimeKind.IO;
import static io.github.rpcresources.time.TimeKind.LOCK;
import static io.github.rpcresources.time.TimeKind.OTHER;
import static io.github.rpcresources.time.TimeKind.POOL;
import static io.github.rpcresources.time.TimeKind.SLEEP;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.Verdict;
import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.CallTime;
import io.github.rpcresources.time.internal.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Plays calls on fake time, a second at a time. Also covers {@link CallReport}, {@link Verdicts}, {@code Trend} and {@code Streak}.
 */
class CallRulesTest {
    private static final Cause STOCK = new Cause(LOCK, "shop.Stock", "Jobs.restock");
    private static final Failure DEADLINE = new Failure("DEADLINE_EXCEEDED", Failure.Blame.DEADLINE);

    private final MadeUpFacts facts = new MadeUpFacts();
    private final FakeClocks clocks = new FakeClocks();
    private final SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
    private final Ledger ledger = new Ledger(true, clocks, windows);
    private final List<CallTime> hung = new ArrayList<>();
    private OperationStats row = new OperationStats("a.B/C", "unary", OperationKind.METHOD, ledger, windows);

    /** Calls that close now. */
    private void calls(int count, long millis, Cause cause, Failure failure) {
        long nanos = ofMillis(millis).toNanos();
        for (int i = 0; i < count; i++) {
            var call = new CallTime(clocks, clocks.nanoTime() - nanos);
            call.conclude(row.time(), failure);
            call.postAll(row.time(), 0, 0);
            row.time().addSample(cause, nanos, false);
        }
    }

    private void calls(int count, long millis, TimeKind kind) {
        calls(count, millis, Cause.of(kind), null);
    }

    private void eachSecond(int seconds, Runnable traffic) {
        facts.eachSecond(seconds, () -> {
            facts.add(CoreTotals.ARRIVALS, "grpc", 100);
            clocks.pass(ofSeconds(1));
            traffic.run();
            hung.forEach(call -> call.postSoFar(row.time(), 0, 0));
            row.time().trend().endSecond(clocks.nanoTime());
            windows.tick();
        });
    }

    private List<CallReport> reports() {
        return List.of(CallReport.of(row, clocks.nanoTime()));
    }

    private List<Advice> advice() {
        return CallRules.advise(facts, reports(), Map.of());
    }

    private Verdict.Level verdict() {
        return Verdicts.of(facts, advice(), reports()).level();
    }

    @Test
    void missedDeadlinesAreAFindingThatNamesTheLockAndItsHolder() {
        eachSecond(1, () -> {
            calls(203, 1000, STOCK, DEADLINE);
            calls(48, 500, STOCK, null);
        });

        assertThat(advice()).singleElement().satisfies(advice -> {
            assertThat(advice.subject()).isEqualTo("a.B/C");
            assertThat(advice.finding())
                    .isEqualTo(
                            "In the last minute 203 of its 251 calls failed: 203 with DEADLINE_EXCEEDED. 100% of their time went"
                                    + " to waiting for a lock in shop.Stock, held by Jobs.restock.");
        });
        assertThat(verdict()).isEqualTo(Verdict.Level.ATTENTION);
    }

    @Test
    void callsThatWaitForAPoolWithAFindingShareItsEntry() {
        eachSecond(1, () -> calls(200, 1000, Cause.of(TimeKind.SLOT, "grpc"), DEADLINE));
        var ofPool = new Advice("pool grpc", "It refused.", "Cap acme.", Map.of("a", "1")).at(Advice.Level.URGENT);

        Advice ofCalls =
                CallRules.advise(facts, reports(), Map.of("grpc", ofPool)).get(0);

        assertThat(Findings.joinedByCure(List.of(ofPool, ofCalls)))
                .singleElement()
                .satisfies(entry -> {
                    assertThat(entry.finding())
                            .startsWith("It refused. Also a.B/C: In the last minute 200 of its 200 calls failed");
                    assertThat(entry.alsoAbout()).containsExactly("a.B/C");
                });
    }

    @Test
    void theCureForAnotherMethodsLimitIsNotBorrowed() {
        facts.add(CoreTotals.REFUSED_BY_KEY, "methods.search.limit", 50);
        eachSecond(1, () -> calls(200, 1000, Cause.of(TimeKind.SLOT, "grpc"), DEADLINE));
        var byPool = Map.of(
                "grpc", new Advice("pool grpc", "It refused.", "Raise it.", Map.of("methods.search.limit", "4")));
        assertThat(CallRules.advise(facts, reports(), byPool).get(0).settings()).isEmpty();

        row.refusals().count(RefusalReason.OVERLOAD, "methods.search.limit");
        assertThat(CallRules.advise(facts, reports(), byPool).get(0).settings())
                .containsOnlyKeys("methods.search.limit");
    }

    @Test
    void theVerdictIsGoodUpToOnePercentOfServerFaultsWhateverClientsDo() {
        eachSecond(70, () -> {
            calls(49, 2, IO);
            calls(50, 2, Cause.of(IO), new Failure("CANCELLED", Failure.Blame.CLIENT));
            calls(1, 2, Cause.of(IO), new Failure("INTERNAL", Failure.Blame.SERVER));
        });
        assertThat(verdict()).isEqualTo(Verdict.Level.GOOD);

        calls(1, 2, Cause.of(IO), new Failure("INTERNAL", Failure.Blame.SERVER));

        assertThat(verdict()).isEqualTo(Verdict.Level.ATTENTION);
        assertThat(advice().get(0).suggestion()).contains("log");
    }

    @Test
    void aYoungServerFewCallsOrARefusalKeepTheVerdictFromGood() {
        eachSecond(30, () -> calls(10, 2, IO));
        assertThat(verdict()).isEqualTo(Verdict.Level.UNCLEAR);
        eachSecond(30, () -> calls(10, 2, IO));
        assertThat(verdict()).isEqualTo(Verdict.Level.GOOD);
        eachSecond(70, () -> calls(1, 2, IO));
        assertThat(verdict()).isEqualTo(Verdict.Level.UNCLEAR);

        facts.add(CoreTotals.REFUSED.get(RefusalReason.MAX_WAIT), "grpc", 1);

        assertThat(verdict()).isEqualTo(Verdict.Level.ATTENTION);
    }

    @Test
    void aSlowdownIsNamedByItsOwnCauseWithinTenSecondsAndGoesWhenItEnds() {
        eachSecond(120, () -> calls(100, 30, IO));
        eachSecond(7, () -> calls(100, 100, SLEEP));
        assertThat(advice()).isEmpty();

        eachSecond(2, () -> calls(100, 100, SLEEP));
        assertThat(advice())
                .singleElement()
                .asString()
                .contains("much slower", "30 ms", "100 ms", "100% of their time went to sleeping");

        eachSecond(600, () -> calls(100, 100, SLEEP));
        assertThat(advice()).hasSize(1);
        eachSecond(3, () -> calls(100, 30, IO));
        assertThat(advice()).isEmpty();
    }

    @Test
    void afterAQuarterOfAnHourSlowIsTheNewNormal() {
        eachSecond(60, () -> calls(20, 5, IO));
        eachSecond(16 * 60, () -> calls(20, 500, IO));

        assertThat(advice()).isEmpty();
    }

    @Test
    void callsThatNeverEndAreASlowdownToo() {
        eachSecond(60, () -> calls(20, 5, IO));
        eachSecond(12, () -> IntStream.range(0, 20).forEach(i -> hung.add(new CallTime(clocks, clocks.nanoTime()))));

        assertThat(advice()).singleElement().asString().contains("now none ends", "cannot be seen");
    }

    @Test
    void burstsAndOutliersAreNoSlowdown() {
        var random = new SplittableRandom(26);
        for (int second = 0; second < 3600; second++) {
            eachSecond(1, () -> {
                calls(20, 5, IO);
                calls(random.nextInt(3), 3000, IO);
                calls(random.nextInt(10) == 0 ? 200 : 0, 150, POOL);
            });

            assertThat(advice()).isEmpty();
        }
    }

    @Test
    void aLongPollThatRunsOutOfEventsIsNoSlowdown() {
        eachSecond(120, () -> calls(400, 2, OTHER));
        eachSecond(120, () -> calls(2, 20_000, OTHER));

        assertThat(advice()).isEmpty();
        assertThat(verdict()).isEqualTo(Verdict.Level.UNCLEAR);
    }

    @Test
    void aRouteWhoseShortRequestsEndFirstAfterAStartIsNotJudgedByThose() {
        for (int second = 0; second < 120; second++) {
            eachSecond(1, () -> {
                calls(20, 1, OTHER);
                IntStream.range(0, 20).forEach(i -> hung.add(new CallTime(clocks, clocks.nanoTime())));
            });

            assertThat(advice()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, UNCLEAR", "8, ATTENTION"})
    void clientsThatAllHangAndSendNoMoreAreNeverGood(int clients, Verdict.Level level) {
        eachSecond(70, () -> calls(200, 5, IO));
        IntStream.range(0, clients).forEach(i -> hung.add(new CallTime(clocks, clocks.nanoTime())));

        eachSecond(300, () -> row.time().addSample(Cause.of(IO), MadeUpFacts.SECOND, false));

        assertThat(Verdicts.of(facts, advice(), reports())).satisfies(verdict -> {
            assertThat(verdict.level()).isEqualTo(level);
            assertThat(verdict.text()).contains("a.B/C");
        });
        hung.forEach(call -> call.postAll(row.time(), 0, 0));
        eachSecond(62, () -> {});
        assertThat(reports().get(0).isSlower()).isFalse();
    }

    @Test
    void aSlowdownAfterAnIdleNightIsStillJudgedByTheEvening() {
        eachSecond(60, () -> calls(20, 5, IO));
        eachSecond(3600, () -> {});
        eachSecond(30, () -> calls(20, 500, IO));

        assertThat(advice()).singleElement().asString().contains("much slower");
    }

    @Test
    void jobsAloneAreNotEnoughToGoBy() {
        row = new OperationStats("Jobs.poll", null, OperationKind.JOB, ledger, windows);
        eachSecond(70, () -> calls(20, 5, IO));

        assertThat(verdict()).isEqualTo(Verdict.Level.UNCLEAR);
    }

    @Test
    void healthChecksAloneAreNotEnoughToGoBy() {
        row = new OperationStats("grpc.health.v1.Health/Check", "unary", OperationKind.METHOD, ledger, windows);
        eachSecond(70, () -> calls(20, 5, IO));

        assertThat(Verdicts.of(facts, advice(), reports()).text()).contains("0 calls", "too few to tell");
    }

    @Test
    void housekeepingIsJudgedByItsFailuresButNotByItsQueueing() {
        row = new OperationStats("grpc.health.v1.Health/Check", "unary", OperationKind.METHOD, ledger, windows);
        eachSecond(20, () -> {
            calls(2, 100, CORE);
            row.time().trend().noteQueue(MadeUpFacts.SECOND);
        });
        assertThat(Verdicts.of(facts, advice(), reports()).text()).contains("too soon to tell");

        calls(1, 1000, STOCK, DEADLINE);

        assertThat(verdict()).isEqualTo(Verdict.Level.ATTENTION);
    }

    @Test
    void aStreamIsNeverSlow() {
        row = new OperationStats("a.B/Watch", "server-streaming", OperationKind.METHOD, ledger, windows);
        eachSecond(60, () -> calls(20, 5, IO));
        eachSecond(60, () -> calls(20, 5000, IO));

        assertThat(advice()).isEmpty();
    }

    @Test
    void aQueueThatDominatesIsNeverGoodAndIsAFindingIfItStands() {
        eachSecond(70, () -> calls(20, 100, CORE));
        assertThat(advice()).isEmpty();
        assertThat(verdict()).isEqualTo(Verdict.Level.UNCLEAR);

        facts.throttledShare = 0.4;
        eachSecond(10, () -> {
            calls(20, 100, CORE);
            row.time().trend().noteQueue(MadeUpFacts.SECOND);
        });

        assertThat(advice())
                .singleElement()
                .asString()
                .contains("standing in a queue", "waiting for a core", "quota ran out in 40%");
    }
}
