package io.github.rpcresources.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.autoconfigure.task.TaskGroupsAutoConfiguration;
import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class SwitchedOffAutoConfigurationTest {
    private final ApplicationContextRunner app = Apps.with(
                    SwitchedOffAutoConfiguration.class, TaskGroupsAutoConfiguration.class)
            .withPropertyValues(
                    "rpc-resources.enabled=false",
                    "rpc-resources.slots.limit=1",
                    "rpc-resources.executor.cpu-limit=1m",
                    "rpc-resources.executor.heap-threshold=1%",
                    "rpc-resources.executor.groups.compaction.priority=background",
                    "rpc-resources.executor.groups.compaction.cpu-limit=1m",
                    "rpc-resources.executor.groups.compaction.allocation-per-second=1KB",
                    "rpc-resources.executor.groups.compaction.memory-limit=1MB",
                    "rpc-resources.executor.groups.compaction.max-concurrency=1");

    @Test
    void aGroupRunsItsTasksUnthrottledAndKeepsItsLimitsOnTasksAndMemory() {
        app.withUserConfiguration(Jobs.class).run(context -> {
            RpcResources resources = context.getBean(RpcResources.class);
            TaskGroup group = context.getBean("compaction", TaskGroup.class);
            var release = new CompletableFuture<Void>();
            var first = context.getBean(Jobs.class).compact(release);
            var second = context.getBean(Jobs.class).compact(release);

            ExecutorSnapshot.Group figures =
                    resources.snapshot().executor().groups().get(0);
            assertThat(figures.queued()).isOne();
            assertThatThrownBy(() -> group.withReservation(2 << 20).execute(() -> {}))
                    .hasMessageContaining("memory-limit");
            release.complete(null);
            assertThat(CompletableFuture.allOf(first, second)).succeedsWithin(Duration.ofSeconds(30));
            assertThat(resources.snapshot().executor().groups().get(0).throttledSecondsByReason())
                    .containsOnlyKeys("max-concurrency");
            assertThat(figures.cpuLimit()).isNull();

            context.close();
            assertThat(group.isTerminated()).isTrue();
        });
    }

    @Test
    void whatAnAppInjectsStillWorksAndOnlyItsOwnPoolsHaveLimits() {
        app.run(context -> {
            RpcResources resources = context.getBean(RpcResources.class);
            SlotPool db = resources.slots().pool("db", 1);
            CallHandle call = resources.currentCall().orElseThrow();

            try (Slot held = db.acquire(Priority.NORMAL)) {
                assertThat(db.tryAcquire(Priority.NORMAL)).isEmpty();
            }
            assertThat(call.supplier(() -> "ran").get()).isEqualTo("ran");
            assertThat(resources.snapshot().slots().get(0).mode()).isEqualTo("unlimited");
            assertThat(context).hasSingleBean(GrpcResources.class);
            assertThat(context.getBean(LiveSettings.class)
                            .override(Map.of("slots.limit", "2"), Duration.ofHours(1), null))
                    .singleElement()
                    .asString()
                    .contains("rpc-resources.enabled is false");
        });
    }

    @Test
    void neitherAMistakeInAnotherSectionNorAnUnknownKeyNorTheLackOfGrpcKeepsTheAppDown() {
        app.withPropertyValues("rpc-resources.slots.max-wait=soon", "rpc-resources.executor.newer=1")
                .withClassLoader(new FilteredClassLoader("io.grpc"))
                .run(context -> assertThat(context).hasBean("compaction").doesNotHaveBean(GrpcResources.class));
    }

    @Test
    void anExecutorThatCannotWorkDoesNotKeepDownAnAppThatHasNoUseForIt() {
        Apps.with(SwitchedOffAutoConfiguration.class, TaskGroupsAutoConfiguration.class)
                .withPropertyValues("rpc-resources.enabled=false", "rpc-resources.executor.threads=0")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void theTasksOfAnAppsOwnResourcesFinishBeforeAnyBeanIsDestroyed() {
        RpcResources own = RpcResources.builder()
                .executor(executor -> executor.group("flushes", group -> {}))
                .build();
        TaskGroup flushes = own.executor().group("flushes");
        var endedFirst = new AtomicBoolean();

        Apps.with(SwitchedOffAutoConfiguration.class)
                .withPropertyValues("rpc-resources.enabled=false")
                .withBean(RpcResources.class, () -> own)
                .withBean("database", DisposableBean.class, () -> () -> endedFirst.set(flushes.isTerminated()))
                .run(context -> {});

        assertThat(endedFirst).isTrue();
    }

    @EnableAsync
    static class Jobs {
        @Async("compaction")
        CompletableFuture<Integer> compact(CompletableFuture<Void> release) {
            release.join();
            return CompletableFuture.completedFuture(new byte[1 << 20].length);
        }
    }
}
