package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.policy.Priority;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunQueueTest {
    private final SteppedPolicy steps = new SteppedPolicy(1, group -> {});
    private final RunQueue runQueue = steps.group("jobs").runQueue(Priority.NORMAL);

    @Test
    void aPausedTaskGoesBeforeANeededOneAndThatBeforeTheOldest() {
        Task paused = steps.start("jobs");
        Task oldest = steps.submit("jobs");
        Task needed = steps.submit("jobs");
        assertThat(runQueue.head()).isSameAs(oldest);

        runQueue.needed = needed;
        assertThat(runQueue.head()).isSameAs(needed);

        steps.suspend(paused);
        assertThat(runQueue.head()).isSameAs(paused);
    }

    @Test
    void afterATaskHasEndedBeforeItsSubmissionsTheOldestGoesNextOnce() {
        Task parent = steps.start("jobs");
        Task oldest = steps.submit("jobs");
        steps.submitFrom(parent, "jobs");

        steps.end(parent);

        assertThat(runQueue.oldestGoesNext).isTrue();
        assertThat(steps.startWhatMay()).containsExactly(oldest);
        assertThat(runQueue.oldestGoesNext).isFalse();
    }

    @Test
    void lowPrioritiesGiveWayToRpcsUnlessTheGroupSaysOtherwise() {
        assertThat(prioritiesThatGiveWay(group -> {})).containsExactly(Priority.LOW, Priority.BACKGROUND);
        assertThat(prioritiesThatGiveWay(group -> group.giveWay(true))).containsExactly(Priority.values());
        assertThat(prioritiesThatGiveWay(group -> group.giveWay(false))).isEmpty();
    }

    private static Stream<Priority> prioritiesThatGiveWay(Consumer<GroupOptions> settings) {
        return new SteppedPolicy(1, settings)
                .group("jobs").runQueues().stream().filter(RunQueue::givesWay).map(each -> each.priority);
    }
}
