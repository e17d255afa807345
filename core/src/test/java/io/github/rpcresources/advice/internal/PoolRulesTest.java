package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Also covers {@link Reasons} and {@link RefusingKey}. */
class PoolRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> advice() {
        return List.copyOf(PoolRules.advise(facts).values());
    }

    /** Every arrival found the same depth. */
    private void pool(String name, @Nullable Integer limit, int arrivals, double depth, boolean dryRun) {
        var depths = new Distribution(arrivals, depth, depth, depth, depth, depth);
        Long would = dryRun ? 0L : null;
        facts.pools.add(new SlotPoolSnapshot(
                name,
                limit == null ? "unlimited" : "fixed",
                limit,
                0,
                0,
                0,
                arrivals,
                0,
                0,
                Map.of(),
                would,
                would,
                depths,
                List.of(),
                Distribution.EMPTY,
                null,
                List.of(),
                List.of()));
        facts.add(CoreTotals.ARRIVALS, name, arrivals);
    }

    @Test
    void aPoolIsTooSmallOnceOverOnePercentFindItFull() {
        pool("grpc", 20, 1000, 5, false);
        facts.add(CoreTotals.FOUND_FULL, "grpc", 10);
        assertThat(advice()).isEmpty();

        facts.add(CoreTotals.FOUND_FULL, "grpc", 1);
        assertThat(advice()).singleElement().asString().contains("pool grpc", "limit of 20 reached");
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("slots.limit", "21"));
    }

    private void callsAreOverdueFor(int seconds) {
        facts.add(CoreTotals.WAITED_FOR_THREAD, "grpc", 0);
        facts.eachSecond(seconds, () -> facts.add(CoreTotals.OVERDUE_ROUNDS, "grpc", 1));
    }

    @Test
    void burstsThatWaitForThreadsAndAreSoonOverAreNoNews() {
        pool("grpc", null, 1000, 5, false);
        for (int burst = 0; burst < 10; burst++) {
            facts.add(CoreTotals.WAITED_FOR_THREAD, "grpc", 50);
            callsAreOverdueFor(2);
            facts.pass(1);
        }

        assertThat(advice()).isEmpty();
    }

    @Test
    void callsThatWaitForThreadsAreNamedEvenBeforeAnyHasOne() {
        pool("grpc", null, 0, 0, false);
        callsAreOverdueFor(3);
        facts.add(CoreTotals.OVERDUE_FOR_THREAD, "grpc", 9);
        assertThat(advice()).isEmpty();

        facts.add(CoreTotals.WAITED_FOR_THREAD, "grpc", 1);

        assertThat(advice()).singleElement().asString().contains("10 calls", "for a thread");
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("slots.limit", "adaptive"));
    }

    @Test
    void threadsAreBlamedOnlyIfTheyHeldUpMoreCallsThanTheLimitDid() {
        pool("grpc", 20, 1000, 5, false);
        callsAreOverdueFor(3);
        facts.add(CoreTotals.FOUND_FULL, "grpc", 100);
        facts.add(CoreTotals.WAITED_FOR_THREAD, "grpc", 100);
        assertThat(advice()).singleElement().asString().contains("limit of 20 reached");

        facts.add(CoreTotals.WAITED_FOR_THREAD, "grpc", 1);

        assertThat(advice()).singleElement().asString().contains("for a thread", "more threads");
        assertThat(advice().get(0).settings()).isEmpty();
    }

    @Test
    void aDryRunIsJudgedByItsDepth() {
        pool("grpc", 20, 1000, 30, true);

        assertThat(advice()).singleElement().asString().contains("Set rpc-resources.slots.limit to 31");
    }

    @Test
    void waitersAmongFewArrivalsAreNoNewsButRefusalsAre() {
        pool("grpc", 2, 99, 2, false);
        facts.add(CoreTotals.FOUND_FULL, "grpc", 50);
        assertThat(advice()).isEmpty();

        facts.add(CoreTotals.REFUSED.get(RefusalReason.MAX_WAIT), "grpc", 7);
        facts.add(CoreTotals.REFUSED.get(RefusalReason.QUEUE_FULL), "grpc", 2);
        assertThat(advice())
                .singleElement()
                .asString()
                .contains("9 of 99 arrivals were refused", "slots.max-wait from 1s");
    }

    @Test
    void aChangeOfTheServersLimitClearsItAloneOfBlame() {
        for (String name : List.of("grpc", "db")) {
            pool(name, 20, 1000, 5, false);
            facts.add(CoreTotals.FOUND_FULL, name, 500);
        }
        facts.change(settings -> settings.batching(batching -> batching.enabled(true)));
        assertThat(advice()).hasSize(2);

        facts.change(settings -> settings.slots(slots -> slots.limit(20)));
        assertThat(advice()).singleElement().asString().contains("pool db", "the limit given to slots().pool()");
    }

    @Test
    void aFewCallsThatMetAMethodsLimitDoNotHideThatThePoolIsNearSaturation() {
        limitReports(2);
        pool("grpc", 50, 60_000, 40, false);
        facts.add(CoreTotals.FOUND_METHOD_FULL, "a.Reports/*", 10);

        assertThat(advice()).singleElement().asString().contains("Near saturation", "40 or more of the 50");
    }

    private void limitReports(int slots) {
        facts.change(settings -> settings.entry(OperationRule.METHODS, "reports")
                .write(Settings.key("methods.*.match"), "a.Reports/*", "the test")
                .write(Settings.key("methods.*.limit"), String.valueOf(slots), "the test"));
    }

    @Test
    void aMethodsLimitIsBlamedOnlyForItsOwnRefusals() {
        limitReports(2);
        pool("grpc", null, 1000, 2, false);
        facts.add(CoreTotals.REFUSED_BY_KEY, "methods.reports.limit", 200);
        facts.add(CoreTotals.REFUSED.get(RefusalReason.QUEUE_FULL), "grpc", 200);
        assertThat(advice())
                .singleElement()
                .asString()
                .contains("rpc-resources.methods.reports.limit, which is 2, refused 200 calls of a.Reports/*", "URGENT")
                .doesNotContain("slots.limit", "overloaded");
        assertThat(advice().get(0).settings())
                .isEqualTo(Map.of("methods.reports.match", "a.Reports/*", "methods.reports.limit", "4"));

        limitReports(4);
        assertThat(advice()).isEmpty();
    }

    @Test
    void theKeyThatRefusedMostIsNamed() {
        limitReports(2);
        facts.change(settings -> settings.entry(OperationRule.ROUTES, "pages")
                .write(Settings.key("routes.*.match"), "GET /pages/**", "the test")
                .write(Settings.key("routes.*.limit"), "3", "the test"));
        pool("grpc", 20, 1000, 20, false);
        facts.add(CoreTotals.FOUND_FULL, "grpc", 50);
        facts.add(CoreTotals.REFUSED.get(RefusalReason.OVERLOAD), "grpc", 150);
        facts.add(CoreTotals.REFUSED_BY_KEY, "slots.limit", 50);
        facts.add(CoreTotals.REFUSED_BY_KEY, "routes.pages.limit", 100);
        assertThat(advice().get(0).settings())
                .isEqualTo(Map.of("routes.pages.match", "GET /pages/**", "routes.pages.limit", "6"));

        facts.add(CoreTotals.REFUSED_BY_KEY, "slots.limit", 51);
        assertThat(advice()).singleElement().asString().contains("refused under rpc-resources.slots.limit");
    }

    @Test
    void noHigherLimitIsOfferedOnASaturatedCpu() {
        pool("grpc", 20, 1000, 14, false);
        assertThat(advice()).singleElement().asString().contains("Near saturation", "to 28");

        facts.useCores(4, 10);
        assertThat(advice()).singleElement().asString().contains("Near saturation", "The CPU is saturated");
        assertThat(advice().get(0).settings()).isEqualTo(Map.of());
    }
}
