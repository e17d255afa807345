package io.github.rpcresources.autoconfigure.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.executor.Tasks;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

class TaskGroupsAutoConfigurationScheduledTest {
    @EnableAsync
    @EnableScheduling
    static class Jobs {
        @Async("compaction")
        @Scheduled(fixedDelay = 10)
        void compact() {
            Tasks.checkpoint();
        }
    }

    @Test
    void aScheduledMethodThatIsAlsoAsyncRunsInItsGroup() {
        Apps.with(TaskGroupsAutoConfiguration.class)
                .withUserConfiguration(Jobs.class)
                .withPropertyValues("rpc-resources.executor.groups.compaction.max-concurrency=1")
                .run(context -> await().atMost(Duration.ofSeconds(30))
                        .untilAsserted(() -> assertThat(context.getBean(RpcResources.class)
                                        .snapshot()
                                        .executor()
                                        .groups()
                                        .get(0)
                                        .completed())
                                .isGreaterThan(1)));
    }
}
