package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.internal.Task.State;
import org.junit.jupiter.api.Test;

class WaitingTasksTest {
    private final SteppedPolicy steps = new SteppedPolicy(1, group -> {});

    @Test
    void aWaiterHasItsPlaceBackAsSoonAsTheAwaitedTaskEnds() {
        Task waiter = steps.start("jobs");
        Task awaited = steps.submit("other");
        steps.waitFor(waiter, awaited);
        assertThat(steps.startWhatMay()).containsExactly(awaited);
        steps.submit("other");

        steps.end(awaited);

        assertThat(waiter.state).isEqualTo(State.RUNNING);
        assertThat(steps.startWhatMay()).isEmpty();
    }

    @Test
    void aWaitForAFutureLastsUntilTheLastSubmissionHasEnded() {
        Task parent = steps.start("jobs");
        Task first = steps.submitFrom(parent, "other");
        Task second = steps.submitFrom(parent, "other");
        steps.locked(() -> steps.policy.waiters.beginWait(parent, null, true));

        steps.end(first);
        assertThat(parent.state).isEqualTo(State.WAITING);

        steps.end(second);
        assertThat(parent.state).isEqualTo(State.RUNNING);
    }

    @Test
    void whatIsSeenOfAThreadNeverOverridesWhatItsTaskHasSaid() {
        Task waiter = steps.start("jobs");
        steps.waitFor(waiter, steps.submit("other"));

        steps.setBlocked(waiter, true);
        steps.setBlocked(waiter, false);

        assertThat(waiter.state).isEqualTo(State.WAITING);
    }

    @Test
    void aBlockedTaskGoesOnOnceItsSubmissionsHaveEnded() {
        Task parent = steps.start("jobs");
        Task child = steps.submitFrom(parent, "other");
        steps.setBlocked(parent, true);
        assertThat(steps.policy.waiters.newestFirst).containsExactly(parent);

        steps.end(child);

        assertThat(parent.state).isEqualTo(State.RUNNING);
        assertThat(steps.policy.waiters.newestFirst).isEmpty();
    }
}
