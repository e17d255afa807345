package io.github.rpcresources.stacks.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.JobSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.time.TimeKind;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

/** Scheduled methods in an app that sets nothing for them. Also covers {@code CallObservationsAutoConfiguration}. */
class JobObservationsTest {
    @EnableScheduling
    static class Chores {
        final CompletableFuture<Boolean> sawACall = new CompletableFuture<>();
        private final RpcResources resources;
        private final SharedHandlers handlers;

        Chores(RpcResources resources, SharedHandlers handlers) {
            this.resources = resources;
            this.handlers = handlers;
        }

        @Scheduled(fixedDelay = 3_600_000)
        void compute() {
            sawACall.complete(resources.currentCall().isPresent());
            handlers.burn(100);
        }

        @Scheduled(fixedDelay = 3_600_000)
        void fail() {
            throw new IllegalStateException("expected");
        }

        @Scheduled(fixedDelay = 3_600_000)
        Mono<Long> reactive() {
            return Mono.delay(Duration.ofMillis(50));
        }
    }

    @Test
    void eachScheduledMethodHasARowOfItsOwn() {
        try (var app = new WebApp(WebApplicationType.SERVLET, "spring.main.sources=" + Chores.class.getName())) {
            WebApp.until(() -> assertThat(app.resources.snapshot().jobs())
                    .extracting("name", "runs", "running", "failed")
                    .containsExactlyInAnyOrder(
                            tuple("JobObservationsTest.Chores.compute", 1L, 0L, 0L),
                            tuple("JobObservationsTest.Chores.fail", 1L, 0L, 1L),
                            tuple("JobObservationsTest.Chores.reactive", 1L, 0L, 0L)));

            ResourcesSnapshot figures = app.resources.snapshot();
            JobSnapshot computing = figures.jobs().stream()
                    .filter(job -> job.name().endsWith("compute"))
                    .findFirst()
                    .orElseThrow();
            assertThat(computing.cpuSeconds()).isBetween(0.1, figures.cpu().jobSeconds());
            assertThat(computing.durationMicros().mean()).isGreaterThan(100_000);
            assertThat(computing.time()).containsKey(TimeKind.CPU);
            assertThat(figures.jobs().get(2).cpuSeconds())
                    .as("a reactive job's, which is not measured")
                    .isNull();
            assertThat(figures.advice()).anyMatch(advice -> advice.finding().contains("1 with IllegalStateException"));
            assertThat(app.context.getBean(Chores.class).sawACall).isCompletedWithValue(false);
            assertThat(app.get("/actuator/rpcresources/jobs").join().body()).contains("Chores.compute");
        }
    }
}
