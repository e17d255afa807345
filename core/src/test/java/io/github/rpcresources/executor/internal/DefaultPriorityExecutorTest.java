package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.JvmClocks;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Also covers {@link TaskCharges}, {@link WorkerUsage}, {@link Workers}, {@link GroupHandle} and
 * {@code ExecutorSnapshot}.
 */
class DefaultPriorityExecutorTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void groupsAreFoundWhateverTheirCaseAndDashes() {
        rig.options.group("search-index", group -> {});
        rig.start();

        assertThat(rig.scheduler.group("SearchIndex").name()).isEqualTo("search-index");
        assertThatThrownBy(() -> rig.scheduler.group("serch"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("\"serch\"", "search-index, jobs");
    }

    @Test
    void aDefaultReservationThatCanNeverFitIsRefusedAtOnce() {
        assertThatThrownBy(() -> rig.start(group -> group.taskMemory(200).memoryLimit(100)))
                .hasMessageContainingAll("task-memory", "memory-limit", "jobs", "200");
    }

    @Test
    void beforeAnyTaskThereIsNoThreadAndNothingUnknownIsInvented() {
        rig.start(group -> group.priority(Priority.LOW));
        ExecutorSnapshot snapshot = rig.scheduler.snapshot();

        assertThat(snapshot.liveThreads()).isZero();
        assertThat(snapshot.cpuLimit()).isNull();
        assertThat(rig.jobs().priority()).isEqualTo(Priority.LOW);
        assertThat(rig.jobs().cpuLimit()).isNull();
        assertThat(rig.jobs().waitMicros()).isEqualTo(Distribution.EMPTY);
    }

    @Test
    void recordsDepthWaitAndReservations() {
        TaskGroup jobs = rig.start(group -> group.taskMemory(64));
        AtomicLong reserved = new AtomicLong();
        rig.block();
        for (int i = 0; i < 3; i++) {
            jobs.execute(() -> reserved.set(rig.jobs().reservedBytes()));
        }
        rig.clocks.pass(ofMillis(8));
        assertThat(rig.jobs().queued()).isEqualTo(3);
        rig.unblock();

        eventually(() -> assertThat(rig.jobs().completed()).isEqualTo(3));
        assertThat(rig.jobs().depth().mean()).isEqualTo(1);
        assertThat(rig.jobs().waitMicros().mean()).isEqualTo(8000);
        assertThat(reserved).hasValue(64);
        assertThat(rig.jobs().reservedBytes()).isZero();
    }

    @Test
    void theGroupCountsAllItsWorkAndTheLedgerBillsEachPartOnce() {
        TaskGroup jobs = rig.start();
        try (CpuScope scope = rig.ledger.open("submitter")) {
            jobs.execute(() -> rig.clocks.work(ofMillis(1)));
        }
        jobs.execute(() -> {
            rig.clocks.work(ofMillis(2));
            rig.clocks.allocate(500);
            rig.clocks.pass(ofSeconds(1));
            try (CpuScope scope = rig.ledger.open("nested")) {
                rig.clocks.work(ofMillis(4));
            }
        });

        eventually(() -> assertThat(rig.jobs().completed()).isEqualTo(2));
        assertThat(rig.jobs().cpuSeconds()).isEqualTo(0.007);
        assertThat(rig.jobs().allocatedBytes()).isEqualTo(500);
        assertThat(rig.ledger.snapshot(List.of()).taskSeconds()).isEqualTo(0.002);
        assertThat(rig.ledger.snapshot(List.of()).scopeSeconds()).isEqualTo(0.005);
    }

    @Test
    void aTaskThatNeverChecksInShowsItsCostAndOverrunWhileItRuns() {
        CountDownLatch worked = new CountDownLatch(1);
        CountDownLatch end = new CountDownLatch(1);
        rig.start(group -> group.cpuLimit(CpuLimit.cores(0.5))).execute(() -> {
            rig.clocks.work(ofSeconds(1));
            worked.countDown();
            Work.waitFor(end);
        });
        Work.waitFor(worked);
        rig.ledger.sample();
        rig.scheduler.tick();

        assertThat(rig.jobs().cpuSeconds()).isEqualTo(1);
        assertThat(rig.jobs().overruns()).isEqualTo(1);
        end.countDown();
        eventually(() -> assertThat(rig.jobs().completed()).isEqualTo(1));
        assertThat(rig.jobs().cpuSeconds()).isEqualTo(1);
        assertThat(rig.jobs().overruns()).isEqualTo(1);
    }

    @Test
    void aCoarseCpuClockKeepsTotalsAndLimits() {
        rig.clocks.setCpuStep(Duration.ofNanos(15_625_000));
        TaskGroup jobs = rig.start(group -> group.cpuLimit(CpuLimit.cores(0.5)));

        assertThat(secondsToRun(jobs, 10_000)).isCloseTo(20, withinPercentage(2));
        assertThat(rig.jobs().cpuSeconds()).isCloseTo(10, withinPercentage(1));
    }

    @Test
    void withNoCpuClockLimitsHoldInWallTimeAndNoCpuIsReported() {
        Clocks unreadable = new FakeClocks() {
            @Override
            public long nanoTime() {
                return rig.clocks.nanoTime();
            }

            @Override
            public long threadCpuNanos(Thread thread) {
                return -1;
            }
        };
        TaskGroup jobs = rig.start(unreadable, group -> group.cpuLimit(CpuLimit.cores(0.5)));

        assertThat(secondsToRun(jobs, 500)).isCloseTo(1, withinPercentage(5));
        assertThat(rig.jobs().cpuSeconds()).isNull();
        assertThat(rig.jobs().cores()).isNull();
        assertThat(rig.jobs().unmeasuredTasks()).isEqualTo(500);
    }

    /** Runs tasks of 1 ms, letting time pass only while none is running. */
    private double secondsToRun(TaskGroup jobs, int tasks) {
        long start = rig.clocks.nanoTime();
        for (int i = 0; i < tasks; i++) {
            jobs.execute(() -> rig.clocks.work(ofMillis(1)));
        }
        GroupHandle group = rig.scheduler.groups().get(0);
        while (group.snapshot().completed() < tasks) {
            if (group.snapshot().running() == 0 && group.snapshot().queued() > 0) {
                rig.clocks.pass(ofMillis(5));
                rig.scheduler.tick();
            } else {
                LockSupport.parkNanos(50_000);
            }
        }
        return (rig.clocks.nanoTime() - start) / 1e9;
    }

    @Test
    void aRealTaskIsChargedItsOwnCpuAndCannotBeatItsLimit() throws Exception {
        TaskGroup jobs = rig.start(new JvmClocks(), group -> group.cpuLimit(CpuLimit.cores(0.25)));
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long start = System.nanoTime();
        long ownCpuNanos = jobs.submit(() -> {
                    long before = threads.getCurrentThreadCpuTime();
                    while (threads.getCurrentThreadCpuTime() - before
                            < ofMillis(200).toNanos()) {
                        Tasks.checkpoint();
                    }
                    return threads.getCurrentThreadCpuTime() - before;
                })
                .get();

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(ofMillis(650));
        eventually(() -> assertThat(rig.jobs().completed()).isEqualTo(1));
        assertThat(rig.jobs().cpuSeconds()).isCloseTo(ownCpuNanos / 1e9, withinPercentage(10));
    }

    @Test
    void closeLetsAcceptedTasksFinishAndLeavesNoThread() {
        TaskGroup jobs = rig.start(new JvmClocks(), group -> group.cpuLimit(CpuLimit.cores(0.1)));
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        for (int i = 0; i < 5; i++) {
            jobs.execute(() -> Work.spin(ofMillis(3)));
        }

        assertThat(rig.scheduler.close(ofSeconds(60))).isTrue();
        assertThat(rig.jobs().completed()).isEqualTo(5);
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .noneMatch(thread -> thread.getName().startsWith("rpc-resources"));
        assertThatThrownBy(() -> jobs.execute(() -> {})).hasMessageContaining("shut down");
    }

    @Test
    void closeLiftsTheLimitsOnRatesAndKeepsThoseOnRoom() {
        rig.options.threads(4).cpuLimit(CpuLimit.cores(0.01));
        rig.load.waiting = true;
        rig.heap.shareAfterCollection = rig.heap.liveShare = 0.95;
        TaskGroup jobs = rig.start(group -> group.priority(Priority.BACKGROUND)
                .cpuLimit(CpuLimit.cores(0.01))
                .allocationPerSecond(1)
                .maxConcurrency(1));
        List<CompletableFuture<Integer>> runningAtOnce = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            rig.clocks.work(ofMillis(100));
                            Tasks.checkpoint();
                            return rig.jobs().running();
                        },
                        jobs))
                .limit(20)
                .toList();

        assertThat(rig.scheduler.close(ofSeconds(30))).isTrue();

        assertThat(runningAtOnce).allMatch(task -> task.getNow(0) == 1);
    }

    @Test
    void aCompletableTaskEndsAsItsWorkDoesAndOnlyOneThatHasNotStartedIsSkipped() {
        TaskGroup jobs = rig.start();
        var started = new CountDownLatch(1);
        var cancelled = new CountDownLatch(1);
        var ran = new CopyOnWriteArrayList<String>();
        var running = jobs.submitCompletable(() -> {
            started.countDown();
            Work.waitFor(cancelled);
            Tasks.checkpoint();
            return ran.add("started");
        });
        var queued = jobs.submitCompletable(() -> ran.add("queued"));
        var failing = jobs.submitCompletable(() -> Integer.parseInt("x"));
        Work.waitFor(started);

        running.cancel(true);
        queued.cancel(true);
        cancelled.countDown();

        assertThatThrownBy(failing::join).hasCauseInstanceOf(NumberFormatException.class);
        assertThat(ran).containsExactly("started");
        eventually(() -> assertThat(rig.jobs().failed()).isOne());
    }

    @Test
    void closeCancelsAndLogsWhatOutlastsTheGracePeriod() {
        TaskGroup jobs = rig.start();
        CountDownLatch started = new CountDownLatch(1);
        Future<?> running = jobs.submit(() -> {
            started.countDown();
            return new CountDownLatch(1).await(1, TimeUnit.MINUTES);
        });
        Future<?> queued = jobs.submit(() -> {});
        Work.waitFor(started);

        try (CapturedWarnings warnings = new CapturedWarnings(PriorityExecutor.class.getName())) {
            assertThat(rig.scheduler.close(ofMillis(10))).isFalse();
            assertThat(warnings.messages().get(0)).contains("\"jobs\"", "1 running", "1 queued");
        }
        assertThat(running).isDone();
        assertThat(queued).isCancelled();
        eventually(() -> assertThat(rig.jobs().cancelled()).isEqualTo(2));
    }
}
