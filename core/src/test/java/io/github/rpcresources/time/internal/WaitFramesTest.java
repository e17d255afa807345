package io.github.rpcresources.time.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.time.TimeKind.IO;
import static io.github.rpcresources.time.TimeKind.LOCK;
import static io.github.rpcresources.time.TimeKind.OTHER;
import static io.github.rpcresources.time.TimeKind.POOL;
import static io.github.rpcresources.time.TimeKind.SLEEP;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.compat.internal.ThreadStack;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.time.TimeKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link Sighting}, {@link ThreadStack} and {@link ThreadCauses}, on real threads. */
class WaitFramesTest {
    private static final String HERE = WaitFramesTest.class.getName();

    private final WaitFrames frames = new WaitFrames();
    private final List<Thread> threads = new ArrayList<>();

    private interface Waiting {
        void run() throws Exception;
    }

    @AfterEach
    void endTheThreads() {
        threads.forEach(Thread::interrupt);
    }

    private Thread start(boolean virtual, Waiting waiting) {
        Assumptions.assumeTrue(
                !virtual || Runtime.version().feature() >= 24, "Only there does a monitor free its carrier");
        var started = new CompletableFuture<Thread>();
        (virtual ? Work.virtualThreads() : (Executor) task -> new Thread(task).start()).execute(() -> {
            started.complete(Thread.currentThread());
            try {
                waiting.run();
            } catch (Exception ended) {
                // The test is over.
            }
        });
        threads.add(started.join());
        return started.join();
    }

    private void expect(boolean virtual, TimeKind kind, Waiting waiting) {
        Thread thread = start(virtual, waiting);
        eventually(() -> assertThat(frames.causeOf(Sighting.of(thread), ThreadStack.of(thread)))
                .isEqualTo(Cause.of(kind, HERE)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachKindOfWaitIsKnownWithTheClassThatWaits(boolean virtual) throws IOException {
        var lock = new ReentrantLock();
        lock.lock();
        try {
            expect(virtual, LOCK, () -> lock.lockInterruptibly());
        } finally {
            lock.unlock();
        }
        Object monitor = new Object();
        synchronized (monitor) {
            expect(virtual, LOCK, () -> {
                synchronized (monitor) {
                    monitor.notifyAll();
                }
            });
        }
        expect(virtual, POOL, () -> new Semaphore(0).acquire());
        expect(virtual, SLEEP, () -> Thread.sleep(60_000));
        expect(virtual, OTHER, () -> new SynchronousQueue<>().take());
        expect(virtual, OTHER, () -> new CompletableFuture<>().get());
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            expect(virtual, IO, () -> assertThat(socket.getInputStream().read()).isNegative());
        }
    }

    @Test
    void aHikariPoolHasTheNameOfWhicheverIsExhausted() {
        var parked = new Sighting(Sighting.Posture.TIMED_WAITING, "java.util.concurrent.SynchronousQueue", false);
        var stack = new ThreadStack(List.of(
                new StackTraceElement("java.util.concurrent.SynchronousQueue", "poll", null, 1),
                new StackTraceElement("com.zaxxer.hikari.util.ConcurrentBag", "borrow", null, 1)));
        assertThat(frames.causeOf(parked, stack)).isEqualTo(Cause.of(POOL, "HikariCP"));

        frames.nameHikariPoolsBy(() -> List.of("orders"));

        assertThat(frames.causeOf(parked, stack)).isEqualTo(Cause.of(POOL, "orders"));
    }

    @Test
    void aSamplerThatHadToWaitForACoreGoesOnExplainingUnlessThatPausedTheApp() {
        var clocks = new FakeClocks();
        var causes = new ThreadCauses(clocks, frames, (waiter, stack) -> null);
        Thread sleeper = start(false, () -> Thread.sleep(60_000));
        eventually(() -> sleeper.getState() == Thread.State.TIMED_WAITING);
        causes.sample(
                "a.B/First",
                sleeper,
                () -> {
                    clocks.pass(Duration.ofMillis(200));
                    return true;
                },
                clocks.nanoTime());
        causes.endRound();

        causes.sample("a.B/Second", sleeper, () -> true, clocks.nanoTime());
        causes.endRound();

        assertThat(causes.knownCause("a.B/Second", sleeper).kind())
                .isEqualTo(ThreadStack.pausesEveryThread() ? OTHER : SLEEP);
    }

    @Test
    void oneStackExplainsAllTheThreadsOfAnOperationThatLookAlike() {
        var causes = new ThreadCauses(new FakeClocks(), frames, (waiter, stack) -> null);
        Thread first = start(false, () -> Thread.sleep(60_000));
        Thread second = start(false, () -> Thread.sleep(60_000));
        eventually(() -> threads.stream().allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING));

        assertThat(causes.sample("a.B/C", first, () -> false, 0)).isEqualTo(Cause.of(OTHER));
        causes.endRound();
        assertThat(causes.sample("a.B/C", first, () -> true, 0))
                .as("it had left the call")
                .isEqualTo(Cause.of(OTHER));
        causes.endRound();

        assertThat(causes.knownCause("a.B/C", second)).isEqualTo(Cause.of(SLEEP, HERE));
        assertThat(causes.knownCause("a.B/Other", second)).isEqualTo(Cause.of(OTHER));
    }
}
