package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.internal.Task.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class WaitGraphTest {
    private final SteppedPolicy serial = new SteppedPolicy(4, group -> group.maxConcurrency(1));

    @Test
    void theNeededTaskGoesAheadOfOlderOnes() {
        var steps = new SteppedPolicy(1, group -> {});
        Task waiter = steps.start("jobs");
        steps.submit("jobs");
        Task needed = steps.submit("jobs");

        steps.waitFor(waiter, needed);

        assertThat(steps.startWhatMay()).containsExactly(needed);
    }

    @Test
    void aLimitIsPassedForAWaitThatCouldNeverEndOtherwise() {
        Task waiter = serial.start("jobs");
        serial.submit("jobs");
        Task needed = serial.submit("jobs");

        serial.waitFor(waiter, needed);

        assertThat(serial.startWhatMay()).containsExactly(needed);
    }

    @Test
    void aDeadlockIsFollowedThroughAnotherGroup() {
        Task holder = serial.start("jobs");
        Task between = serial.start("other");
        Task needed = serial.submit("jobs");

        serial.waitFor(between, needed);
        assertThat(serial.startWhatMay()).as("while the holder may yet end").isEmpty();

        serial.waitFor(holder, between);
        assertThat(serial.startWhatMay()).containsExactly(needed);
    }

    @Test
    void noLimitIsPassedWhileItsHolderWaitsForATaskThatRuns() {
        Task holder = serial.start("jobs");
        serial.waitFor(holder, serial.start("other"));

        serial.waitFor(serial.start("other"), serial.submit("jobs"));

        assertThat(serial.startWhatMay()).isEmpty();
    }

    @Test
    void whatABlockedTaskHasSubmittedGoesFirstButPassesNoLimit() {
        var steps = new SteppedPolicy(1, group -> {});
        Task parent = steps.start("jobs");
        steps.submit("jobs");
        Task child = steps.submitFrom(parent, "jobs");
        steps.setBlocked(parent, true);
        assertThat(steps.startWhatMay()).containsExactly(child);

        Task serialParent = serial.start("jobs");
        serial.submitFrom(serialParent, "jobs");
        serial.setBlocked(serialParent, true);
        assertThat(serial.startWhatMay()).isEmpty();
    }

    /** A task waits only for a newer one, so no wait is circular. */
    @Property(seed = "7", tries = 100)
    void anyWaitsEndAndOnlyTasksThatWaitAreBeyondTheLimit(@ForAll long seed) {
        var random = new Random(seed);
        int limit = 1 + random.nextInt(3);
        var steps = new SteppedPolicy(1 + random.nextInt(4), group -> group.maxConcurrency(limit));
        GroupState jobs = steps.group("jobs");
        List<Task> unfinished = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            unfinished.add(steps.submit(random.nextInt(3) == 0 ? "other" : "jobs"));
        }

        while (!unfinished.isEmpty()) {
            int startedBefore = jobs.started;
            steps.startWhatMay();
            if (jobs.started > startedBefore && jobs.started > limit) {
                assertThat(jobs.started - jobs.waiting).isOne();
            }
            List<Task> running = unfinished.stream()
                    .filter(task -> task.state == State.RUNNING)
                    .toList();
            assertThat(running).isNotEmpty();
            Task task = running.get(random.nextInt(running.size()));
            List<Task> newer = unfinished.subList(unfinished.indexOf(task) + 1, unfinished.size());
            if (!newer.isEmpty() && random.nextBoolean()) {
                steps.waitFor(task, newer.get(random.nextInt(newer.size())));
            } else {
                steps.end(task);
                unfinished.remove(task);
            }
        }
    }
}
