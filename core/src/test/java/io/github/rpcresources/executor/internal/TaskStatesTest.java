package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.internal.Task.State;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Also covers {@link TaskList}, whose links only {@link TaskStates} changes. */
class TaskStatesTest {
    @Property(seed = "11", tries = 30)
    void afterAnyChangesTheListsAndCountsAreThoseOfTheTasksStates(@ForAll long seed) {
        var random = new Random(seed);
        var steps = new SteppedPolicy(1 + random.nextInt(4), group -> {});
        List<Task> tasks = new ArrayList<>();

        for (int i = 0; i < 100; i++) {
            if (tasks.isEmpty() || random.nextInt(3) == 0) {
                tasks.add(steps.submit(random.nextBoolean() ? "jobs" : "other"));
            } else {
                change(steps, tasks.get(random.nextInt(tasks.size())), random);
                tasks.removeIf(task -> task.state == State.ENDED);
            }
            if (random.nextBoolean()) {
                steps.startWhatMay();
            }

            assertThat(steps.policy.hasTasksToRun())
                    .isEqualTo(!inState(tasks, State.QUEUED, State.SUSPENDED).isEmpty());
            assertThat(Set.copyOf(steps.policy.waiters.newestFirst.stream().toList()))
                    .isEqualTo(Set.copyOf(inState(tasks, State.WAITING, State.BLOCKED)));
            steps.policy.groups.forEach(group -> check(group, tasks));
        }
    }

    private static void change(SteppedPolicy steps, Task task, Random random) {
        int choice = random.nextInt(4);
        if (choice == 0) {
            steps.end(task);
        } else if (choice == 1 || task.state != State.RUNNING) {
            steps.setBlocked(task, task.state != State.BLOCKED);
        } else if (choice == 2) {
            steps.suspend(task);
        } else {
            steps.locked(() -> steps.policy.waiters.beginWait(task, null, true));
        }
    }

    private static void check(GroupState group, List<Task> all) {
        RunQueue runQueue = group.runQueue(Priority.NORMAL);
        List<Task> own =
                all.stream().filter(task -> task.runQueue.equals(runQueue)).toList();
        List<Task> queued = inState(own, State.QUEUED);
        List<Task> paused = inState(own, State.SUSPENDED);

        assertThat(runQueue.queued.stream().toList()).isEqualTo(queued);
        assertThat(Set.copyOf(runQueue.paused.stream().toList())).isEqualTo(Set.copyOf(paused));
        assertThat(group.queued).isEqualTo(queued.size());
        assertThat(group.started).isEqualTo(own.size() - queued.size());
        assertThat(group.paused).isEqualTo(paused.size());
        assertThat(group.waiting).isEqualTo(inState(own, State.WAITING).size()).isEqualTo(runQueue.waiting);
        assertThat(group.blocked).isEqualTo(inState(own, State.BLOCKED).size()).isEqualTo(runQueue.blocked);
        assertThat(runQueue.inGroup.running)
                .isEqualTo(inState(own, State.RUNNING).size());
        assertThat(runQueue.placesTaken).isEqualTo(group.started - group.blocked);
    }

    private static List<Task> inState(List<Task> tasks, State... states) {
        return tasks.stream()
                .filter(task -> List.of(states).contains(task.state))
                .toList();
    }
}
