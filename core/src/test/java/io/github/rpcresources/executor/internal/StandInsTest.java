package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Eventually.workersPark;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.JvmClocks;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link WorkerWatch} and {@link Stillness}. */
class StandInsTest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final CountDownLatch wake = new CountDownLatch(1);

    @AfterEach
    void wakeTheSleepers() {
        wake.countDown();
    }

    private TaskGroup startSleepers(int spares, int sleepers) {
        rig.options.spareThreads(spares);
        return startSleepers(sleepers);
    }

    private TaskGroup startSleepers(int sleepers) {
        rig.options.threads(2);
        TaskGroup jobs = rig.start(group -> group.priority(Priority.BACKGROUND));
        for (int i = 0; i < sleepers; i++) {
            jobs.execute(() -> Work.waitFor(wake));
        }
        return jobs;
    }

    private void passMillis(int millis) {
        for (int i = 0; i < millis; i += 40) {
            workersPark();
            rig.pass(ofMillis(40));
        }
    }

    @Test
    void aCriticalTaskStartsBesideBlockedOnesWithinAFifthOfASecond() throws Exception {
        Future<String> urgent =
                startSleepers(1, 2).withPriority(Priority.CRITICAL).submit(() -> "ran");

        passMillis(200);

        assertThat(urgent.get()).isEqualTo("ran");
    }

    @Test
    void withNoneItWaitsUntilSomeAreAllowed() throws Exception {
        Future<String> urgent =
                startSleepers(0, 2).withPriority(Priority.CRITICAL).submit(() -> "ran");
        passMillis(5000);
        assertThat(rig.jobs().queued()).isOne();

        rig.options.spareThreads(1);
        rig.scheduler.reconfigure(rig.settings());
        passMillis(200);

        assertThat(urgent.get()).isEqualTo("ran");
    }

    @Test
    void aBacklogOfBlockingTasksLeavesTheLastSpareToMoreImportantOnes() throws Exception {
        TaskGroup jobs = startSleepers(4, 100);
        for (int round = 0; round < 2; round++) {
            passMillis(1000);
            assertThat(rig.jobs().running()).isEqualTo(5);

            assertThat(jobs.withPriority(Priority.CRITICAL).submit(() -> "ran").get())
                    .isEqualTo("ran");
            eventually(() -> rig.jobs().running() == 5);
        }
        assertThat(rig.scheduler.snapshot().liveThreads()).isEqualTo(6);

        wake.countDown();
        eventually(() -> assertThat(rig.jobs().completed()).isEqualTo(102));
    }

    @Test
    void whatBlockedTasksHaveSubmittedLeavesTheLastSpareToMoreImportantOnes() {
        rig.options.threads(2).spareThreads(4);
        TaskGroup jobs = rig.start(group -> group.priority(Priority.BACKGROUND));
        for (int i = 0; i < 20; i++) {
            jobs.execute(() -> {
                jobs.execute(() -> Work.waitFor(wake));
                Work.waitFor(wake);
            });
        }
        passMillis(2000);
        assertThat(rig.jobs().running()).isBetween(6, 10);

        Future<?> urgent = jobs.withPriority(Priority.CRITICAL).submit(() -> {});

        assertThat(urgent).succeedsWithin(ofSeconds(30));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void tasksThatEachSubmitTheNextAndThenBlockTakeFewThreadsAndKeepNoOtherGroupOut(int spares) {
        rig.options.threads(2).spareThreads(spares);
        TaskGroup jobs = rig.start(new JvmClocks(), group -> {});
        jobs.execute(new Runnable() {
            @Override
            public void run() {
                if (wake.getCount() > 0) {
                    jobs.execute(this);
                    Work.sleep(ofMillis(300));
                }
            }
        });
        eventually(() -> rig.jobs().completed() > 10);

        assertThat(rig.scheduler.group("blocker").submit(() -> {})).succeedsWithin(ofSeconds(30));
        assertThat(rig.scheduler.snapshot().liveThreads()).isLessThan(100);
    }

    @Test
    void aLoopOfSleepsThatSpendsATenthOfItsTimeOnWakingGetsAStandIn() {
        TaskGroup jobs = rig.start();
        var turn = new SynchronousQueue<CountDownLatch>();
        var unused = jobs.submit(() -> {
            while (true) {
                CountDownLatch worked = turn.poll(1, TimeUnit.MINUTES);
                rig.clocks.work(ofMillis(4));
                worked.countDown();
            }
        });
        Future<?> sibling = jobs.submit(() -> {});

        for (int i = 0; i < 5; i++) {
            var worked = new CountDownLatch(1);
            eventually(() -> turn.offer(worked));
            Work.waitFor(worked);
            passMillis(40);
        }

        assertThat(sibling).succeedsWithin(ofSeconds(30));
    }

    @Test
    void byDefaultTasksThatWaitForASiblingGetAStandIn() throws Exception {
        Future<?> sibling = startSleepers(2).submit(wake::countDown);

        passMillis(200);

        assertThat(sibling).succeedsWithin(ofSeconds(30));
    }

    @Test
    void byDefaultABacklogOfBlockingTasksGetsAFewThreadsAtOnceAndMoreOnlySlowly() throws Exception {
        startSleepers(1000);

        passMillis(1000);
        assertThat(rig.jobs().running()).isBetween(10, 20);
        passMillis(4000);
        assertThat(rig.jobs().running()).isBetween(21, 35);
        assertThat(rig.scheduler.group("blocker").submit(() -> "ran").get()).isEqualTo("ran");
    }

    @Test
    void tasksThatCheckInWhileTheyWaitForASiblingGetAStandIn() {
        TaskGroup jobs = rig.start(new JvmClocks(), group -> {});
        Future<?> waiter = jobs.submit(() -> {
            while (!wake.await(20, TimeUnit.MILLISECONDS)) {
                Tasks.checkpoint();
            }
            return null;
        });

        jobs.execute(wake::countDown);

        assertThat(waiter).succeedsWithin(ofSeconds(30));
    }

    @Test
    void tasksThatEachSubmitTheNextAndThenBlockKeepNoOlderTaskOut() {
        rig.options.threads(2);
        TaskGroup jobs = rig.start(new JvmClocks(), group -> group.maxConcurrency(2));
        AtomicInteger links = new AtomicInteger();
        jobs.execute(new Runnable() {
            @Override
            public void run() {
                if (wake.getCount() > 0) {
                    links.incrementAndGet();
                    jobs.execute(this);
                    Work.sleep(ofMillis(30));
                }
            }
        });
        eventually(() -> links.get() > 2);

        List<Future<Integer>> older =
                Stream.generate(() -> jobs.submit(links::get)).limit(5).toList();
        int before = links.get();

        assertThat(older.get(4)).succeedsWithin(ofSeconds(30)).matches(seen -> seen <= before + 7);
    }

    @Test
    void aTaskThatOnlyLacksACoreGetsNoStandIn() {
        TaskGroup jobs = rig.start();
        CountDownLatch spinning = new CountDownLatch(1);
        Future<?> starved = jobs.submit(() -> {
            spinning.countDown();
            while (wake.getCount() > 0) {
                Thread.onSpinWait();
            }
        });
        jobs.execute(() -> {});
        Work.waitFor(spinning);

        for (int i = 0; i < 20; i++) {
            rig.pass(ofMillis(40)); // The fake CPU clock stands still.
        }

        assertThat(starved).isNotDone();
        assertThat(rig.jobs().queued()).isOne();
    }

    @Test
    void aTaskThatComputesGetsNoStandIn() {
        rig.options.spareThreads(4);
        TaskGroup jobs = rig.start();
        CountDownLatch submitted = new CountDownLatch(1);
        Future<Integer> queuedMeanwhile = jobs.submit(() -> {
            Work.waitFor(submitted);
            for (int i = 0; i < 20; i++) {
                rig.clocks.work(ofMillis(40));
                rig.scheduler.tick();
            }
            return rig.jobs().queued();
        });
        jobs.execute(() -> {});
        submitted.countDown();

        assertThat(queuedMeanwhile).succeedsWithin(ofSeconds(30)).isEqualTo(1);
    }

    @Test
    void aTaskThatIsBlockedInAReadGetsAStandInWithNoSampler() throws Exception {
        rig.options.spareThreads(1);
        TaskGroup jobs = rig.start(new JvmClocks(), group -> {});
        Pipe pipe = Pipe.open();
        try (Pipe.SourceChannel source = pipe.source();
                Pipe.SinkChannel sink = pipe.sink()) {
            Future<Integer> read = jobs.submit(() -> source.read(ByteBuffer.allocate(1)));
            var unused = jobs.submit(() -> sink.write(ByteBuffer.allocate(1)));

            assertThat(read.get()).isOne();
        }
    }
}
