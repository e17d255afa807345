package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SubmissionsTest {
    private final SteppedPolicy steps = new SteppedPolicy(1, group -> {});
    private final Task parent = steps.start("jobs");

    @Test
    void theyAreKeptByRunQueueAndOldestFirst() {
        Task first = steps.submitFrom(parent, "jobs");
        Task elsewhere = steps.submitFrom(parent, "other");
        Task second = steps.submitFrom(parent, "jobs");

        assertThat(parent.submissions.byRunQueue())
                .map(tasks -> List.copyOf(tasks))
                .containsExactly(List.of(first, second), List.of(elsewhere));
    }

    @Test
    void aTaskThatEndsLeavesItsOwnToItsParent() {
        Task child = steps.submitFrom(parent, "jobs");
        Task grandchild = steps.submitFrom(child, "other");

        Submissions.handOver(child);
        Submissions.handOver(child); // As after a throw.

        assertThat(parent.submissions.byRunQueue()).containsExactly(Set.of(grandchild));
        assertThat(grandchild.parent).isSameAs(parent);
        assertThat(grandchild.handOvers).isOne();

        Submissions.handOver(grandchild);
        assertThat(parent.submissions).isNull();
    }

    @Test
    void aSubmissionDoesNotKeepItsEndedParentAlive() {
        Task child = steps.submitFrom(parent, "jobs");

        Submissions.handOver(parent);

        assertThat(child.parent).isNull();
    }
}
