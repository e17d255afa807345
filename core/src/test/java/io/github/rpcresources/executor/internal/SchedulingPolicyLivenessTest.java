package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.Priority;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SchedulingPolicyLivenessTest {
    private static final List<String> GROUPS = List.of("a", "b", "c");
    private static final List<Priority> PRIORITIES = List.of(Priority.values());
    private static final int TASKS = 60;

    @Property(seed = "17", tries = 200)
    void everyTaskEndsUnderAnyMixOfLimits(@ForAll long seed) {
        Random random = new Random(seed);
        SimulatedExecutor sim = new SimulatedExecutor();
        sim.options.threads(1 + random.nextInt(6)).cpuLimit(anyLimit(random));
        for (String name : GROUPS) {
            sim.options.group(
                    name,
                    group -> group.cpuLimit(anyLimit(random)).memoryLimit(100).maxConcurrency(1 + random.nextInt(8)));
        }
        for (int i = 0; i < TASKS; i++) {
            SimulatedExecutor.Job job = sim.job(
                            GROUPS.get(random.nextInt(3)), Duration.ofMillis(1 + random.nextInt(40)))
                    .at(PRIORITIES.get(random.nextInt(5)))
                    .reserving(random.nextInt(5) * 25L);
            (random.nextBoolean() ? job.checkingIn() : job).submit(1);
            sim.load.waiting = random.nextInt(4) == 0;
            sim.run(Duration.ofMillis(random.nextInt(10)));
        }

        for (int second = 0; second < 60 && completed(sim) < TASKS; second++) {
            sim.run(Duration.ofSeconds(1));
        }

        assertThat(completed(sim)).isEqualTo(TASKS);
        assertThat(sim.policy().groups).allMatch(group -> group.reservedBytes == 0);
    }

    private static CpuLimit anyLimit(Random random) {
        return random.nextBoolean() ? CpuLimit.unlimited() : CpuLimit.cores(0.3 + random.nextDouble());
    }

    private static long completed(SimulatedExecutor sim) {
        return sim.policy().groups.stream()
                .mapToLong(group -> group.stats.completed)
                .sum();
    }
}
