package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.testing.Races.check;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Races;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Lets Lincheck choose interleavings of submitters and workers. A task that waits for another to end, or that is never run, shows
 * as a hang. The search is bounded, and tries those with the fewest thread switches first. It is no proof.
 */
@Tag("matrix")
class BatchingExecutorModelCheckTest {
    private static final int INTERLEAVINGS = 1000;

    @Test
    void aSearchThatFindsAPlantedFaultFindsNoTaskThatWaitsOrIsLost() throws IOException, InterruptedException {
        String output = Races.inOwnJvm(BatchingExecutorModelCheckTest.class);

        assertThat(output).contains("The executor's races showed no fault", "has hung");
    }

    public static void main(String[] args) {
        search(() -> tasksMeet(BatchingExecutorModelCheckTest::startThread));
        search(BatchingExecutorModelCheckTest::aTaskComesAsTheWorkerLeaves);
        search(BatchingExecutorModelCheckTest::aTaskComesAsAWorkerArrivesInVain);
        search(BatchingExecutorModelCheckTest::theFirstThreadIsRefused);
        System.out.println("The executor's races showed no fault");
        try {
            search(() -> tasksMeet(twoThreadsAtMost()));
        } catch (AssertionError planted) {
            System.out.println(planted.getMessage().lines().limit(3).toList());
        }
    }

    private static void search(Runnable scenario) {
        Lincheck.runConcurrentTest(INTERLEAVINGS, scenario);
    }

    private static void startThread(Runnable work) {
        new Thread(work).start();
    }

    /** The planted fault: a worker that is said to be coming, and is not. */
    private static Executor twoThreadsAtMost() {
        var asked = new AtomicInteger();
        return work -> {
            if (asked.incrementAndGet() <= 2) {
                startThread(work);
            }
        };
    }

    /** Three tasks from two threads, of which none ends before all have begun. */
    private static void tasksMeet(Executor pool) {
        var executor = new BatchingExecutor(pool);
        var begun = new Count();
        Runnable meet = () -> {
            begun.add();
            begun.await(3);
        };
        startThread(() -> executor.execute(meet));
        executor.execute(meet);
        executor.execute(meet);
        begun.await(3);
    }

    private static void aTaskComesAsTheWorkerLeaves() {
        var executor = new BatchingExecutor(BatchingExecutorModelCheckTest::startThread);
        var ran = new Count();
        executor.execute(ran::add);
        executor.execute(ran::add);
        ran.await(2);
    }

    /** The first worker runs both tasks, so the one that it sent for finds none. */
    private static void aTaskComesAsAWorkerArrivesInVain() {
        var sentFor = new ArrayDeque<Runnable>();
        var executor = new BatchingExecutor(sentFor::add);
        executor.execute(() -> {});
        executor.execute(() -> {});
        sentFor.remove().run();
        Runnable inVain = sentFor.remove();
        var left = new Count();
        var ran = new Count();
        startThread(() -> {
            inVain.run();
            left.add();
        });
        executor.execute(ran::add);
        left.await(1);
        sentFor.forEach(Runnable::run);
        check(ran.get() == 1, "a task was left with no worker");
    }

    /** A task runs once if it was accepted, and never otherwise. Only the one whose thread was refused may be turned away. */
    private static void theFirstThreadIsRefused() {
        var asked = new AtomicInteger();
        var refusal = new RejectedExecutionException();
        var executor = new BatchingExecutor(work -> {
            if (asked.incrementAndGet() == 1) {
                throw refusal;
            }
            startThread(work);
        });
        var answered = new Count();
        var one = new Count();
        var other = new Count();
        startThread(() -> submit(executor, one, answered));
        submit(executor, other, answered);
        answered.await(2);
        one.await(1);
        other.await(1);
        check(one.get() == 1 && other.get() == 1, "a task ran twice, or after it was turned away");
    }

    private static void submit(Executor executor, Count outcomes, Count answered) {
        try {
            executor.execute(outcomes::add);
        } catch (RejectedExecutionException turnedAway) {
            outcomes.add();
        }
        answered.add();
    }

    /** A latch would do, but has many more steps to interleave. */
    private static final class Count {
        private int count;

        synchronized void add() {
            count++;
            notifyAll();
        }

        synchronized int get() {
            return count;
        }

        synchronized void await(int least) {
            try {
                while (count < least) {
                    wait();
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
