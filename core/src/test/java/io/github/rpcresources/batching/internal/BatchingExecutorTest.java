package io.github.rpcresources.batching.internal;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Most of these play the pool by hand, on one thread. */
class BatchingExecutorTest {
    private final OutOfMemoryError noThread = new OutOfMemoryError("unable to create native thread");
    private final Queue<Runnable> coming = new ArrayDeque<>();
    private final List<String> ran = new ArrayList<>();
    private Runnable beforeAccepting = () -> {};

    private final BatchingExecutor executor = new BatchingExecutor(worker -> {
        Runnable once = beforeAccepting;
        beforeAccepting = () -> {};
        once.run();
        coming.add(worker);
    });

    private void submit(String name) {
        executor.execute(() -> ran.add(name));
    }

    private void refuseTheNextThread(Runnable meanwhile) {
        beforeAccepting = () -> {
            meanwhile.run();
            throw noThread;
        };
    }

    private void letAllArrive() {
        while (!coming.isEmpty()) {
            coming.remove().run();
        }
    }

    @Test
    void tasksThatArriveTogetherShareAWakeUpAndRunInOrder() {
        List.of("a", "b", "c", "d").forEach(this::submit);
        assertThat(coming).hasSize(1);

        coming.remove().run();

        assertThat(ran).containsExactly("a", "b", "c", "d");
        assertThat(coming).as("the one that was sent for in case a blocked").hasSize(1);
    }

    @Test
    void aLoneTaskCostsOneWakeUp() {
        submit("a");
        coming.remove().run();

        assertThat(coming).isEmpty();
    }

    @Test
    void aTaskThatComesWhileAnotherRunsGetsAWorkerOfItsOwn() {
        executor.execute(() -> {
            submit("inner");
            letAllArrive();
            ran.add("outer");
        });
        letAllArrive();

        assertThat(ran).containsExactly("inner", "outer");
    }

    @Test
    void aThrowIsReportedAndAnInterruptIsClearedBeforeTheNextTask() throws InterruptedException {
        var thrown = new StackOverflowError();
        executor.execute(() -> {
            Thread.currentThread().interrupt();
            throw thrown;
        });
        executor.execute(() -> ran.add("interrupted: " + Thread.currentThread().isInterrupted()));
        List<Throwable> reported = new ArrayList<>();
        var worker = new Thread(coming.remove());
        worker.setUncaughtExceptionHandler((thread, uncaught) -> reported.add(uncaught));

        worker.start();
        worker.join();

        assertThat(reported).containsExactly(thrown);
        assertThat(ran).containsExactly("interrupted: false");
    }

    @Test
    void aTaskThatGetsNoThreadIsTurnedAwayAndTheNextRuns() {
        refuseTheNextThread(() -> {});
        assertThatThrownBy(() -> submit("turned away")).isSameAs(noThread);

        submit("next");
        letAllArrive();

        assertThat(ran).containsExactly("next");
    }

    @Test
    void aTaskThatCountedOnARefusedThreadGetsAnother() {
        refuseTheNextThread(() -> submit("accepted"));
        assertThatThrownBy(() -> submit("turned away")).isSameAs(noThread);

        letAllArrive();

        assertThat(ran).containsExactly("accepted");
    }

    @Test
    void aTaskThatAnotherWorkerHasTakenIsNotTurnedAway() {
        executor.execute(() -> {});
        Runnable worker = coming.remove();
        worker.run();
        refuseTheNextThread(worker);

        submit("taken");

        assertThat(ran).containsExactly("taken");
    }

    @Test
    void tasksForWhichNoThreadCanBeHadRunWithTheNextThatGetsOne() {
        refuseTheNextThread(() -> {
            submit("accepted");
            refuseTheNextThread(() -> {});
        });
        assertThatThrownBy(() -> submit("turned away")).isSameAs(noThread);

        submit("next");
        letAllArrive();

        assertThat(ran).containsExactly("accepted", "next");
    }

    @Test
    void aWorkerThatGetsNoHelpRunsItsTaskAndTriesAgainAtTheNext() {
        List.of("a", "b", "c").forEach(this::submit);
        refuseTheNextThread(() -> {});

        coming.remove().run();

        assertThat(ran).containsExactly("a", "b", "c");
        assertThat(coming).hasSize(1);
    }

    @Test
    void tasksFromManyThreadsAllMeetWhateverQuickOnesComeBetween() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        var real = new BatchingExecutor(threads);
        var random = new Random(24);
        try {
            for (int round = 0; round < 300; round++) {
                int parties = 2 + random.nextInt(6);
                int quickEach = random.nextInt(20);
                var meeting = new CyclicBarrier(parties);
                var quick = new CountDownLatch(parties * quickEach);
                List<FutureTask<Integer>> blocking = Stream.generate(() -> new FutureTask<>(meeting::await))
                        .limit(parties)
                        .toList();
                for (Runnable task : blocking) {
                    var unused = CompletableFuture.runAsync(
                            () -> {
                                real.execute(task);
                                IntStream.range(0, quickEach).forEach(i -> real.execute(quick::countDown));
                            },
                            threads);
                }
                for (FutureTask<Integer> task : blocking) {
                    assertThat(task.get(1, MINUTES)).isLessThan(parties);
                }
                assertThat(quick.await(1, MINUTES)).isTrue();
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
