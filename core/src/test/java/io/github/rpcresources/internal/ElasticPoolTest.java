package io.github.rpcresources.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.Recovery;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Most of these go through a {@link LimitedExecutor} of one thread, which fixes the order of the tasks. */
class ElasticPoolTest {
    private final List<Thread> made = new CopyOnWriteArrayList<>();
    private final List<Thread> ranOn = new CopyOnWriteArrayList<>();
    private final List<Throwable> uncaught = new CopyOnWriteArrayList<>();
    private final ElasticPool threads = new ElasticPool(this::newThread, new Recovery(getClass(), "No thread"));
    private final Executor pool = new LimitedExecutor(threads, 1, backlog -> backlog > 0);
    private boolean outOfThreads;

    private Thread newThread(Runnable task) {
        if (outOfThreads) {
            throw new OutOfMemoryError("unable to create native thread");
        }
        Thread thread = new Thread(task);
        thread.setUncaughtExceptionHandler((where, thrown) -> uncaught.add(thrown));
        made.add(thread);
        return thread;
    }

    private void noteThread() {
        ranOn.add(Thread.currentThread());
    }

    @AfterEach
    void closingEndsEveryThread() {
        threads.close();
        eventually(() -> assertThat(made).noneMatch(Thread::isAlive));
    }

    @Test
    void anErrorFromATaskReachesTheUncaughtExceptionHandlerAndTheThreadGoesOn() {
        Error error = new StackOverflowError();
        pool.execute(() -> {
            throw error;
        });
        pool.execute(this::noteThread);

        eventually(() -> assertThat(ranOn).containsExactly(made.get(0)));
        assertThat(uncaught).containsExactly(error);
    }

    @Test
    void tasksThatBlockAtTheirLimitHoldUpNoOtherKind() {
        CountDownLatch release = new CountDownLatch(1);
        pool.execute(() -> Work.waitFor(release));
        pool.execute(() -> Work.waitFor(release));

        threads.execute(this::noteThread);

        eventually(() -> assertThat(ranOn).containsExactly(made.get(1)));
        release.countDown();
    }

    @Test
    void theCallerRunsATaskForWhichNoThreadCanStart() {
        outOfThreads = true;
        pool.execute(this::noteThread);
        outOfThreads = false;
        pool.execute(this::noteThread);

        eventually(() -> assertThat(ranOn).containsExactly(Thread.currentThread(), made.get(0)));
    }

    @Test
    void theCallerRunsWhatDoesNotFitAndTheBacklogOutlastsClosing() {
        CountDownLatch release = new CountDownLatch(1);
        pool.execute(() -> Work.waitFor(release));
        pool.execute(this::noteThread);
        pool.execute(this::noteThread);
        threads.close();
        release.countDown();

        eventually(() -> assertThat(ranOn).containsExactly(Thread.currentThread(), made.get(0)));
    }
}
