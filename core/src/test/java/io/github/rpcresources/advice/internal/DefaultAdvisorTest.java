package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.Series.Total.Kind;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.CapturedWarnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DefaultAdvisorTest {
    private final RpcResources resources = RpcResources.builder().build();
    private final Advisor advisor = Spi.of(resources).advice();
    private final CapturedWarnings warnings = new CapturedWarnings(RpcResources.class.getName());

    @AfterEach
    void close() {
        warnings.close();
        resources.close();
    }

    private static Advice advice(String finding, String suggestion) {
        return new Advice("app", finding, suggestion, Map.of());
    }

    @Test
    void anAddedRuleReadsAnAddedTotalFromWhenItWasAddedUpToNow() {
        var misses = new Total("cache misses", Kind.RECENT);
        var counter = new AtomicLong(100);
        advisor.track(() -> Map.of("users", counter), Map.of(misses, AtomicLong::get));
        advisor.add(
                Topic.RUNNING,
                facts -> List.of(advice(facts.series().lastMinute().get(misses, "users") + " misses.", "Grow it.")));

        counter.addAndGet(7);

        assertThat(resources.snapshot().advice()).containsExactly(advice("7 misses.", "Grow it."));
        assertThat(advisor.checkSetup()).isEmpty();
        assertThat(warnings.messages()).isEmpty();
    }

    @Test
    void twoAdaptersThatDeclareTotalsAlikeEachReadTheirOwn() {
        for (long count : new long[] {3, 4}) {
            var misses = new Total("cache misses", Kind.RECENT);
            var counter = new AtomicLong();
            advisor.track(() -> Map.of("users", counter), Map.of(misses, AtomicLong::get));
            advisor.add(
                    Topic.RUNNING,
                    facts -> List.of(advice(facts.series().sum(misses) + " misses.", "Grow it by " + count)));
            counter.addAndGet(count);
        }

        assertThat(resources.snapshot().advice()).extracting(Advice::finding).containsExactly("3 misses.", "4 misses.");
    }

    @Test
    void aRuleThatThrowsLosesOnlyItsOwnFindings() {
        advisor.add(Topic.SETUP, facts -> {
            throw new IllegalStateException("broken");
        });
        advisor.add(Topic.SETUP, facts -> List.of(advice("It is idle.", "Set a.")));

        assertThat(resources.snapshot().advice()).containsExactly(advice("It is idle.", "Set a."));
        assertThat(advisor.checkSetup()).containsExactly(advice("It is idle.", "Set a."));
        assertThat(warnings.messages())
                .filteredOn(message -> message.contains("A rule of advice failed"))
                .hasSize(1);
    }

    @Test
    void aFindingAboutTheSetupIsLoggedOnceForAsLongAsItStands() {
        List<Advice> found = new ArrayList<>(List.of(advice("It is idle.", "Set a.")));
        advisor.add(Topic.SETUP, facts -> found);
        assertThat(resources.snapshot().advice()).isEqualTo(found);
        assertThat(warnings.messages()).isEmpty();

        assertThat(advisor.checkSetup()).isEqualTo(found);
        found.set(0, advice("It is idle.", "Set b."));
        advisor.checkSetup();
        found.clear();
        advisor.checkSetup();
        found.add(advice("It is idle.", "Set c."));
        advisor.checkSetup();

        assertThat(warnings.messages()).containsExactly("It is idle. Set a.", "It is idle. Set c.");
    }
}
