package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.Priority;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Also covers {@link Watchlist} and {@link RestingOffers}. */
class OffersTest {
    private static final List<Priority> PRIORITIES = List.of(Priority.values());

    @Test
    void aChoiceAmongAThousandBusyGroupsAsksOnlyThoseThatHaveChangedOrRun() {
        SteppedPolicy steps = new SteppedPolicy(options -> {
            options.threads(2);
            IntStream.range(0, 1000).forEach(i -> options.group("g" + i, group -> {}));
        });
        List<Task> submitted = IntStream.range(0, 2000)
                .mapToObj(i -> steps.submit("g" + i * 7 % 1000))
                .toList();
        List<Task> started = new ArrayList<>(steps.startWhatMay());

        for (int i = 0; i < 1500; i++) {
            // A group that is asked puts this right.
            steps.policy.groups.forEach(group -> group.stats.hold(ThrottleReason.MEMORY_LIMIT, steps.now()));
            steps.compute(started.get(i), Duration.ofNanos(10_000));
            steps.end(started.get(i));
            started.addAll(steps.startWhatMay());

            assertThat(steps.policy.groups.stream().filter(group -> group.stats.throttledBy() == null))
                    .hasSizeBetween(1, 3);
        }
        assertThat(started).isEqualTo(submitted.subList(0, 1502));
    }

    @Property(seed = "29", tries = 40)
    void theChoicesAreThoseThatAskingEveryGroupWouldGive(@ForAll long seed) {
        assertThat(choices(seed, false)).isNotEmpty().isEqualTo(choices(seed, true));
    }

    private static List<Long> choices(long seed, boolean askAll) {
        Random random = new Random(seed);
        int groups = 1 + random.nextInt(20);
        SteppedPolicy steps = new SteppedPolicy(options -> {
            options.threads(1 + random.nextInt(4))
                    .cpuLimit(random.nextBoolean() ? CpuLimit.unlimited() : CpuLimit.cores(0.5));
            IntStream.range(0, groups)
                    .forEach(i -> options.group("g" + i, group -> group.maxConcurrency(1 + random.nextInt(3))));
        });
        List<Long> choices = new ArrayList<>();
        List<Task> open = new ArrayList<>();
        for (int step = 0; step < 400; step++) {
            List<Task> inTurn =
                    open.stream().filter(task -> task.state.isInTurn()).toList();
            if (inTurn.isEmpty() || random.nextInt(3) == 0) {
                open.add(steps.submit("g" + random.nextInt(groups), PRIORITIES.get(random.nextInt(5))));
                steps.clocks.pass(Duration.ofMillis(random.nextInt(10)));
            } else {
                change(steps, inTurn.get(random.nextInt(inTurn.size())), open, random);
            }
            steps.heap.shareAfterCollection = step / 50 == 4 ? 1 : 0;
            if (askAll) {
                steps.locked(() -> steps.policy.reconfigure(steps.policy.settings(), steps.now()));
            }
            // The heap is read when it is first asked about, so both runs ask at the same times.
            var unused = steps.policy.throttles.heap.isClosed(steps.now());
            steps.startWhatMay().forEach(task -> choices.add(task.sequence));
        }
        return choices;
    }

    private static void change(SteppedPolicy steps, Task task, List<Task> open, Random random) {
        steps.compute(task, Duration.ofMillis(random.nextInt(30)));
        switch (random.nextInt(10)) {
            case 0 -> steps.suspend(task);
            case 1 -> steps.setBlocked(task, true);
            case 2 -> {
                if (open.get(open.size() - 1).state == Task.State.QUEUED) {
                    steps.waitFor(task, open.get(open.size() - 1));
                }
            }
            default -> {
                steps.end(task);
                open.remove(task);
            }
        }
    }
}
