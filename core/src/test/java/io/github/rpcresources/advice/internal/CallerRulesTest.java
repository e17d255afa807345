package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.CallerTotals.Sums;
import io.github.rpcresources.cpu.internal.RecentCallers;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.spi.settings.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers {@link RecentCallers} and {@code Labels}. */
class CallerRulesTest {
    private static final Sums NONE = new Sums(0, 0, 0, 0, 0, 0);

    /** The main customer has most of the calls and of the CPU. */
    private static final Sums WEB = new Sums(9000, 900, 30, 0, 0, 10);

    private static final Sums FLOOD = new Sums(1000, 10, 700, 0, 0, 90);

    private final MadeUpFacts facts = new MadeUpFacts();
    private final Map<String, Sums> named = new HashMap<>(Map.of("web", WEB, "scraper", FLOOD));

    @BeforeEach
    void passAMinute() {
        facts.eachSecond(60, () -> facts.add(CoreTotals.ARRIVALS, "grpc", 1));
    }

    private long sum(ToLongFunction<Sums> figure) {
        return named.values().stream().mapToLong(figure).sum();
    }

    private Optional<Advice> advice() {
        var all = new Sums(
                sum(Sums::calls),
                sum(Sums::cpuNanos),
                sum(Sums::refusedASlot),
                0,
                sum(Sums::heldBackInDryRun),
                sum(Sums::demandNanos));

        return CallerRules.blame(facts, new RecentCallers(all, NONE, named));
    }

    private void shareFairly() {
        facts.change(settings -> settings.slots(slots -> slots.fairShare(true)));
    }

    private void write(String label, String key, String value) {
        facts.change(settings ->
                settings.entry(CallerRule.SECTION, label).write(Settings.key("callers.*." + key), value, "the test"));
    }

    @Test
    void theCallerWithMostDemandIsNamedHoweverLittleItUsed() {
        facts.add(CoreTotals.REFUSED_BY_KEY, "slots.limit", 30);
        facts.add(CoreTotals.REFUSED_BY_KEY, "methods.search.limit", 700);

        Advice advice = advice().orElseThrow();

        assertThat(advice.subject()).isEqualTo("caller scraper");
        assertThat(advice.level()).isEqualTo(Advice.Level.URGENT);
        assertThat(advice.finding())
                .contains(
                        "90% of the work",
                        "700 of its calls were refused, and 30 of other",
                        "refused most was rpc-resources.methods.search.limit");
        assertThat(advice.settings()).isEqualTo(Map.of("slots.fair-share", "true"));
    }

    @Test
    void nobodyIsBlamedForUnderTwoThirdsOrForBeingTheOnlyCaller() {
        named.put("scraper", new Sums(1000, 10, 700, 0, 0, 19));
        assertThat(advice()).isEmpty();

        named.remove("web");
        assertThat(advice()).isEmpty();
    }

    @Test
    void theMainCustomerIsNotBlamedForALimitThatIsALittleTooSmall() {
        named.put("web", new Sums(8000, 800, 160, 0, 0, 80));
        named.put("scraper", new Sums(2000, 200, 40, 0, 0, 20));
        assertThat(advice()).isEmpty();

        named.put("web", new Sums(80_000, 800, 72_000, 0, 0, 800));
        assertThat(advice().orElseThrow().subject()).isEqualTo("caller web");
    }

    @Test
    void aCallerWithFewButCostlyCallsIsNamedThoughOnlyOthersAreRefused() {
        named.put("web", new Sums(9000, 100, 500, 0, 0, 10));
        named.put("scraper", new Sums(1000, 900, 0, 0, 0, 90));

        assertThat(advice().orElseThrow().subject()).isEqualTo("caller scraper");
    }

    @Test
    void noCapIsOfferedThatWouldFreeItFromTheCapOfAllTheRest() {
        shareFairly();
        write("rest", "match", "other");
        write("rest", "calls-per-second", "200");

        assertThat(advice().orElseThrow().settings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"scraper, scraper", "Big Co., bigco", "4711, caller", "TAKEN, taken-2"})
    void underFairSharesItIsOfferedACapAtWhatItWasServed(String name, String label) {
        shareFairly();
        write("taken", "match", "somebody else");
        named.put(name, named.remove("scraper"));

        assertThat(advice().orElseThrow().settings())
                .isEqualTo(Map.of("callers." + label + ".match", name, "callers." + label + ".calls-per-second", "5"));
    }

    @Test
    void itsOwnEntryIsUsedAndNoSecondCapIsOffered() {
        shareFairly();
        write("bots", "match", "scraper");
        assertThat(advice().orElseThrow().settings()).containsKey("callers.bots.calls-per-second");

        write("bots", "calls-per-second", "5");
        assertThat(advice().orElseThrow().settings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"${db.password}", "any*"})
    void aNameThatNoPropertyCanHoldIsPutInNone(String name) {
        shareFairly();
        named.put(name, named.remove("scraper"));

        assertThat(advice().orElseThrow().settings()).isEmpty();
    }

    @Test
    void aDryRunGoesByWhatWouldHaveBeenHeldBack() {
        facts.change(settings -> settings.slots(slots -> slots.enforce(false).fairShare(true)));
        named.put("web", new Sums(9000, 900, 0, 0, 0, 0));
        named.put("scraper", new Sums(1000, 10, 0, 0, 100, 90));
        assertThat(advice()).isEmpty();

        named.put("scraper", new Sums(1000, 10, 0, 0, 101, 90));
        assertThat(advice().orElseThrow().settings()).isEqualTo(Map.of("slots.enforce", "true"));
    }

    @Test
    void fairSharesWithNoNamesAreSaidToDoNothing() {
        var callers = new RecentCallers(FLOOD, FLOOD, Map.of());
        assertThat(CallerRules.noNames(facts, callers)).isEmpty();

        shareFairly();
        assertThat(CallerRules.noNames(facts, callers))
                .singleElement()
                .asString()
                .contains("no call had a caller's name");
    }
}
