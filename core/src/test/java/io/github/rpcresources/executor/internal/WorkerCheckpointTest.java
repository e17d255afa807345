package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.Priority;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fake time stands still here, so a task that is throttled stays so until the test lets time pass.
 *
 * <p>Also covers {@link ResumableFuture}.
 */
class WorkerCheckpointTest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final CompletableFuture<Throwable> thrownInTask = new CompletableFuture<>();

    private TaskGroup startLimited() {
        return rig.start(group -> group.cpuLimit(CpuLimit.cores(0.1)));
    }

    private void overspend() {
        rig.clocks.work(ofMillis(10));
        try {
            Tasks.checkpoint();
        } catch (CancellationException e) {
            thrownInTask.complete(e);
            throw e;
        }
    }

    private void awaitPaused() {
        eventually(() -> assertThat(rig.jobs().paused()).isEqualTo(1));
    }

    @Test
    void doesNothingOutsideATask() {
        Thread.currentThread().interrupt();
        assertThatCode(Tasks::checkpoint).doesNotThrowAnyException();
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void aThrottledTaskGivesItsPlaceToASpareWorkerAndResumesUnprompted() throws Exception {
        Future<?> throttled = startLimited().submit(this::overspend);
        awaitPaused();

        assertThat(rig.scheduler.group("blocker").submit(() -> "ran").get()).isEqualTo("ran");
        assertThat(throttled).isNotDone();
        assertThat(rig.jobs().throttledBy()).isEqualTo("cpu-limit");

        rig.clocks.pass(ofMillis(100));
        throttled.get();
        assertThat(rig.jobs().throttledSeconds()).isEqualTo(0.1);
        assertThat(rig.jobs().throttledBy()).isNull();
    }

    @Test
    void aThrottledTaskResumesThoughEveryWorkerWaitsForItsLock() throws Exception {
        Object monitor = new Object();
        Future<?> holder = startLimited().submit(() -> {
            synchronized (monitor) {
                overspend();
            }
        });
        awaitPaused();
        Future<String> wantsLock = rig.scheduler.group("blocker").submit(() -> {
            synchronized (monitor) {
                return "got it";
            }
        });

        rig.clocks.pass(ofSeconds(1));

        assertThat(wantsLock.get()).isEqualTo("got it");
        holder.get();
    }

    @Test
    void aMoreImportantTaskPreemptsAtACheckpoint() throws Exception {
        TaskGroup jobs = rig.start(group -> group.priority(Priority.LOW));
        List<String> events = new CopyOnWriteArrayList<>();
        jobs.submit(() -> {
                    jobs.withPriority(Priority.HIGH).execute(() -> events.add("high"));
                    rig.clocks.work(ofMillis(1));
                    Tasks.checkpoint();
                    events.add("low");
                })
                .get();

        assertThat(events).containsExactly("high", "low");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancellingWakesAThrottledTask(boolean interrupt) throws Exception {
        Future<?> task = startLimited().submit(this::overspend);
        awaitPaused();
        task.cancel(interrupt);

        assertThat(thrownInTask.get()).hasMessageContaining("jobs");
        eventually(() -> assertThat(rig.jobs().cancelled()).isEqualTo(1));
        assertThat(rig.jobs().running()).isZero();
    }

    @Test
    void cancellingTheAppsOwnFutureWakesAThrottledTask() throws Exception {
        FutureTask<?> task = new FutureTask<>(this::overspend, null);
        startLimited().execute(task);
        awaitPaused();
        task.cancel(false);

        assertThat(thrownInTask.get()).isInstanceOf(CancellationException.class);
    }

    @Test
    void shutdownNowWakesAThrottledTaskThatHasNoFuture() throws Exception {
        TaskGroup jobs = startLimited();
        jobs.execute(this::overspend);
        awaitPaused();

        assertThat(jobs.shutdownNow()).isEmpty();
        assertThat(jobs.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
        assertThat(rig.jobs().cancelled()).isEqualTo(1);
    }

    @Test
    void aResumableTaskHoldsNoThreadWhileThrottled() throws Exception {
        AtomicInteger steps = new AtomicInteger();
        Future<Void> task = startLimited().withReservation(7).submitResumable(() -> {
            rig.clocks.work(ofMillis(10));
            return steps.incrementAndGet() == 2;
        });
        awaitPaused();
        rig.scheduler.group("blocker").submit(() -> {}).get();

        assertThat(rig.scheduler.snapshot().liveThreads()).isEqualTo(1);
        assertThat(steps).hasValue(1);
        assertThat(rig.jobs().reservedBytes()).isEqualTo(7);

        rig.clocks.pass(ofMillis(100));
        task.get();
        eventually(() -> assertThat(rig.jobs().completed()).isEqualTo(1));
        assertThat(rig.jobs().waitMicros().count()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPausedResumableTaskCanBeEnded(boolean byShutdown) {
        TaskGroup jobs = startLimited();
        Future<Void> task = jobs.withReservation(7).submitResumable(() -> {
            rig.clocks.work(ofMillis(10));
            return false;
        });
        awaitPaused();
        if (byShutdown) {
            jobs.shutdownNow();
        } else {
            task.cancel(false);
        }

        assertThat(task).isCancelled();
        assertThat(rig.jobs().cancelled()).isEqualTo(1);
        assertThat(rig.jobs().reservedBytes()).isZero();
    }

    @Test
    void aStepThatThrowsFailsItsTask() {
        Future<Void> task = rig.start().submitResumable(() -> {
            throw new IOException("disk full");
        });

        assertThatThrownBy(task::get).hasRootCauseMessage("disk full");
        eventually(() -> assertThat(rig.jobs().failed()).isEqualTo(1));
    }
}
