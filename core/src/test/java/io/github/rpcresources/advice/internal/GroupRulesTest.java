package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.internal.ThrottleReason;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.policy.Priority;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GroupRulesTest {
    private final MadeUpFacts facts = new MadeUpFacts();

    private List<Advice> advice() {
        return GroupRules.advise(facts);
    }

    @BeforeEach
    void oneGroup() {
        limitTo(1);
        facts.groups.add(new ExecutorSnapshot.Group(
                "jobs",
                Priority.NORMAL,
                7,
                1,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                null,
                null,
                null,
                0,
                Map.of(),
                null,
                null,
                0,
                null,
                Distribution.EMPTY,
                Distribution.EMPTY,
                Map.of()));
    }

    private void limitTo(int tasks) {
        facts.change(settings ->
                settings.executor(executor -> executor.group("jobs", group -> group.maxConcurrency(tasks))));
    }

    private void holdBack(int seconds, long nanosOfEach) {
        facts.eachSecond(seconds, () -> {
            facts.add(CoreTotals.HELD, "jobs", nanosOfEach);
            facts.add(CoreTotals.HELD_BY.get(ThrottleReason.MAX_CONCURRENCY), "jobs", nanosOfEach);
        });
    }

    @Test
    void refusalsAndOverrunsAreBothNamed() {
        facts.add(CoreTotals.REJECTED_TASKS, "jobs", 2);
        facts.add(CoreTotals.OVERRUNS, "jobs", 3);

        assertThat(advice()).hasSize(2).asString().contains("refused 2 tasks", "7 queued", "3 times");
    }

    @Test
    void alwaysHeldBackMeansAQuarterOfNineSecondsInTen() {
        holdBack(60, MadeUpFacts.SECOND / 5);
        assertThat(advice()).isEmpty();

        holdBack(50, MadeUpFacts.SECOND / 3);
        assertThat(advice()).isEmpty();

        holdBack(6, MadeUpFacts.SECOND / 3);
        assertThat(advice())
                .singleElement()
                .asString()
                .contains("throughout the last minute, mostly by max-concurrency");
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("executor.groups.jobs.max-concurrency", "2"));
    }

    @Test
    void aNewLimitIsWatchedForThreeQuartersOfAMinuteFirst() {
        holdBack(60, MadeUpFacts.SECOND);
        limitTo(2);
        holdBack(44, MadeUpFacts.SECOND);
        assertThat(advice()).isEmpty();

        holdBack(1, MadeUpFacts.SECOND);
        assertThat(advice().get(0).settings()).isEqualTo(Map.of("executor.groups.jobs.max-concurrency", "4"));
    }

    @Test
    void beingStuckComesBeforeTheHeapAndThatBeforeBeingHeldBack() {
        holdBack(60, MadeUpFacts.SECOND);
        facts.add(CoreTotals.BEHIND_HEAP, "jobs", 11 * MadeUpFacts.SECOND / 2);
        assertThat(advice()).singleElement().asString().contains("by heap-threshold for 5 s");

        facts.add(CoreTotals.STUCK_BY.get(ThrottleReason.MEMORY_LIMIT), "jobs", 7 * MadeUpFacts.SECOND / 2);
        assertThat(advice())
                .singleElement()
                .asString()
                .contains("no CPU for 3 s, and memory-limit keeps 7 more queued");
    }
}
