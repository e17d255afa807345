package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.testing.RecordingExporter;
import io.github.rpcresources.testing.Work;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Also covers {@link GroupFigures}. */
class GroupStatsTest {

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void whatHeldAGroupBackLeavesTheLastMinute() throws Exception {
        rig.options.threads(2);
        TaskGroup jobs = rig.start(group -> group.maxConcurrency(1));
        GroupHandle group = rig.scheduler.groups().get(0);
        var release = new CountDownLatch(1);
        jobs.execute(() -> Work.waitFor(release));
        eventually(() -> group.snapshot().running() == 1);
        var second = jobs.submit(() -> {});
        rig.pass(Duration.ofSeconds(2));
        release.countDown();
        second.get();
        assertThat(group.snapshot().throttledSecondsLastMinute()).isEqualTo(Map.of("max-concurrency", 2.0));

        rig.pass(Duration.ofSeconds(61));
        rig.windows.tick();

        assertThat(group.snapshot().throttledSecondsLastMinute()).isEmpty();
        assertThat(group.snapshot().throttledSecondsByReason()).containsOnlyKeys("max-concurrency");
    }

    @Test
    void figuresAndMetersShowTheSameCounts() throws Exception {
        rig.options.threads(2);
        TaskGroup jobs = rig.start(group -> group.maxConcurrency(1).taskMemory(100));
        var exporter = new RecordingExporter();
        rig.scheduler.declareMeters(new Meters(exporter));
        GroupHandle group = rig.scheduler.groups().get(0);
        var release = new CountDownLatch(1);

        jobs.submit(() -> rig.clocks.work(Duration.ofMillis(3))).get();
        jobs.submit(() -> {}).get();
        eventually(() -> group.snapshot().completed() == 2);
        jobs.execute(() -> Work.waitFor(release));
        try {
            eventually(() -> group.snapshot().running() == 1);
            IntStream.range(0, 3).forEach(i -> jobs.execute(() -> {}));
            jobs.submit(() -> {}).cancel(false);
            rig.pass(Duration.ofSeconds(2));

            assertThat(exporter.value("executor.queued{group=jobs}")).isEqualTo(3);
            assertThat(exporter.value("executor.running{group=jobs}")).isEqualTo(1);
            assertThat(exporter.value("executor.tasks{group=jobs, outcome=completed}"))
                    .isEqualTo(2);
            assertThat(exporter.value("executor.tasks{group=jobs, outcome=cancelled}"))
                    .isEqualTo(1);
            assertThat(exporter.value("executor.tasks{group=jobs, outcome=failed}"))
                    .isZero();
            assertThat(exporter.value("executor.cpu{group=jobs}")).isEqualTo(0.003);
            assertThat(exporter.value("executor.reserved{group=jobs}")).isEqualTo(100);
            assertThat(exporter.value("executor.throttled{group=jobs, reason=max-concurrency}"))
                    .isEqualTo(2);
            assertThat(exporter.histogramOf("executor.depth{group=jobs}")
                            .total()
                            .count())
                    .isEqualTo(7);
            GroupFigures figures = group.figures();
            assertThat(group.snapshot().queued()).isEqualTo(3);
            assertThat(figures.throttledNanos())
                    .isEqualTo(Duration.ofSeconds(2).toNanos())
                    .isEqualTo(figures.throttledNowNanos(ThrottleReason.MAX_CONCURRENCY));
            assertThat(figures.throttledNowNanos(ThrottleReason.CPU_LIMIT)).isZero();
        } finally {
            release.countDown();
        }
    }
}
