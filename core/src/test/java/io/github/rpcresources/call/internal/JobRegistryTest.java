package io.github.rpcresources.call.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Work;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JobRegistryTest {
    @Test
    void aJobInATaskPaysButLeavesTheTaskItsPriorityAndItsPartOfTheLedger() throws Exception {
        try (RpcResources resources = RpcResources.builder()
                .executor(executor -> executor.group("chores", group -> group.priority(Priority.LOW)))
                .build()) {
            Engine engine = Engine.of(resources);
            Future<Priority> priority = resources.executor().group("chores").submit(() -> {
                ActiveCall run = engine.calls().beginJob("Chores.sweep");
                try (CpuScope scope = run.workContext().begin()) {
                    Work.spin(Duration.ofMillis(30));
                    return engine.ledger().accountStack().origin().givenPriority();
                } finally {
                    run.finish();
                }
            });

            assertThat(priority.get()).isEqualTo(Priority.LOW);
            ResourcesSnapshot figures = resources.snapshot();
            assertThat(figures.jobs().get(0).cpuSeconds())
                    .isBetween(0.03, figures.cpu().taskSeconds());
            assertThat(figures.cpu().jobSeconds()).isZero();
        }
    }

    @Test
    void namesPastTheCapShareARow() {
        var rig = new TestCalls(true);

        IntStream.range(0, 1000)
                .forEach(i -> rig.calls.beginJob("jms temporary\n" + i).finish());

        assertThat(rig.calls.jobs().snapshot())
                .hasSize(JobRegistry.MAX_JOBS + 1)
                .noneMatch(job -> job.name().contains("\n"));
    }
}
