package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.time.TimeKind.EXECUTOR;
import static io.github.rpcresources.time.TimeKind.LOCK;
import static io.github.rpcresources.time.TimeKind.OTHER;
import static io.github.rpcresources.time.TimeKind.OUTGOING;
import static io.github.rpcresources.time.TimeKind.POOL;
import static io.github.rpcresources.time.TimeKind.SLOT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.advice.Verdict;
import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.Profile;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.WaitedFor;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Says why the calls of a real server are slow. Also covers {@code LockHolders}, {@code WallSampler} and {@code OperationViews}. */
class CallTimeOnServersTest {
    private static final MethodDescriptor<byte[], byte[]> OTHER_METHOD = Rpc.method("Other", MethodType.UNARY);
    private static final String HERE = CallTimeOnServersTest.class.getName();

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CountDownLatch release = new CountDownLatch(1);
    private final CountDownLatch held = new CountDownLatch(1);
    private final Object monitor = new Object();
    private final ReentrantLock lock = new ReentrantLock();

    @BeforeEach
    void sampleOften() {
        rpc.settings.cpu(cpu -> cpu.sampleInterval(ofMillis(5)));
    }

    @AfterEach
    void letTheCallsEnd() {
        release.countDown();
    }

    private void useVirtualThreads(boolean virtual) {
        Assumptions.assumeTrue(
                !virtual || Runtime.version().feature() >= 24, "Only there does a monitor free its carrier");
        if (virtual) {
            rpc.serverSetup = server -> server.executor(Work.virtualThreads());
        }
    }

    private void holdOn() {
        held.countDown();
        Work.waitFor(release);
    }

    private void underMonitor() {
        synchronized (monitor) {
            holdOn();
        }
    }

    private void underLock() {
        lock.lock();
        try {
            holdOn();
        } finally {
            lock.unlock();
        }
    }

    private void expectMostly(TimeKind kind, String name) {
        eventually(() -> {
            MethodSnapshot figures = rpc.figures(Rpc.UNARY);
            assertThat(figures.time().getOrDefault(kind, 0.0)).isGreaterThan(0.6);
            assertThat(figures.waitedFor())
                    .first()
                    .extracting(WaitedFor::kind, WaitedFor::name)
                    .containsExactly(kind, name);
        });
    }

    private Profile wallProfile(Duration duration, String owner) throws ControlException {
        return Spi.of(rpc.resources).control().profile(Profile.Mode.WALL, duration, owner, () -> false);
    }

    @ParameterizedTest
    @CsvSource({"false,false", "false,true", "true,false", "true,true"})
    void aLockIsNamedWithItsHolderWhileItsWaitersAreStillStuck(boolean virtual, boolean reentrant)
            throws ControlException {
        useVirtualThreads(virtual);
        Runnable locked = reentrant ? this::underLock : this::underMonitor;
        rpc.serve(Rpc.UNARY, Rpc.answering(locked))
                .serve(OTHER_METHOD, Rpc.answering(locked))
                .start();
        rpc.call(OTHER_METHOD);
        Work.waitFor(held);
        rpc.call(Rpc.UNARY);

        assertThat(rpc.call(Rpc.UNARY, CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.SECONDS), new Metadata())
                        .code())
                .isEqualTo(Status.Code.DEADLINE_EXCEEDED);

        expectMostly(LOCK, HERE);
        eventually(() -> assertThat(rpc.resources.snapshot().advice())
                .anySatisfy(advice -> assertThat(advice.subject() + " " + advice.finding())
                        .contains(
                                "test.Service/Unary",
                                "1 with DEADLINE_EXCEEDED",
                                "a lock in " + HERE + ", held by test.Service/Other")));
        assertThat(rpc.resources.snapshot().verdict().level()).isEqualTo(Verdict.Level.ATTENTION);
        assertThat(wallProfile(ofMillis(200), "test.Service/Unary").stacks())
                .singleElement()
                .satisfies(stack -> {
                    assertThat(stack.kind()).isEqualTo(LOCK);
                    assertThat(stack.frames()).anyMatch(frame -> frame.startsWith(HERE + ".under"));
                    assertThat(stack.holder().owner()).isEqualTo("test.Service/Other");
                    assertThat(stack.holder().frames()).anyMatch(frame -> frame.startsWith(HERE + ".holdOn"));
                    assertThat(stack.holder().inferred()).isEqualTo(virtual);
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOutgoingCallIsNamedByItsMethodAndShowsOnTheHandle(boolean virtual) {
        useVirtualThreads(virtual);
        var waits = new CompletableFuture<Map<TimeKind, Duration>>();
        rpc.serve(OTHER_METHOD, Rpc.answering(() -> Work.sleep(ofMillis(600))))
                .serve(Rpc.UNARY, Rpc.answering(() -> {
                    var unused = rpc.call(OTHER_METHOD).code();
                    waits.complete(rpc.resources.currentCall().orElseThrow().waits());
                }))
                .start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        assertThat(waits.join().get(OUTGOING)).isGreaterThanOrEqualTo(ofMillis(600));
        assertThat(rpc.settledFigures(Rpc.UNARY).durationMicros().mean()).isGreaterThan(600_000);
        assertThat(rpc.figures(Rpc.UNARY).waitedFor())
                .extracting("kind", "name")
                .contains(tuple(OUTGOING, "test.Service/Other"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWaitInTheAppsOwnSlotPoolIsNamedByThePool(boolean async) throws InterruptedException {
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
                    if (async) {
                        var unused =
                                database().runAsync(Priority.NORMAL, () -> CompletableFuture.completedFuture(null));
                    } else {
                        assertThatCode(() -> database().acquire(Priority.NORMAL).close())
                                .doesNotThrowAnyException();
                    }
                }))
                .start();
        try (Slot taken = database().acquire(Priority.NORMAL)) {
            rpc.call(Rpc.UNARY);

            expectMostly(SLOT, "db");
        }
        eventually(() -> assertThat(rpc.resources.snapshot().cpu().runningCalls())
                .extracting("state")
                .containsExactly(OTHER));
    }

    private SlotPool database() {
        return rpc.resources.slots().pool("db", slots -> slots.limit(1).maxWait(ofSeconds(60)));
    }

    @Test
    void aWaitForTheServersSlotIsNamedByItsPool() {
        rpc.settings.slots(slots -> slots.limit(1).maxWait(ofSeconds(60)));
        rpc.serve(OTHER_METHOD, Rpc.answering(this::holdOn))
                .serve(Rpc.UNARY, Rpc.answering(() -> {}))
                .start();
        rpc.call(OTHER_METHOD);
        Work.waitFor(held);
        rpc.call(Rpc.UNARY);

        expectMostly(SLOT, "grpc");
    }

    @Test
    void aCallThatHasYetToGetAThreadShowsUnderItsMethod() {
        ExecutorService one = Executors.newSingleThreadExecutor();
        rpc.serverSetup = server -> server.executor(one);
        rpc.serve(OTHER_METHOD, Rpc.answering(this::holdOn))
                .serve(Rpc.UNARY, Rpc.answering(() -> {}))
                .start();
        try {
            rpc.call(OTHER_METHOD);
            Work.waitFor(held);
            Exchange late = rpc.call(
                    Rpc.UNARY, CallOptions.DEFAULT.withDeadlineAfter(500, TimeUnit.MILLISECONDS), new Metadata());

            eventually(() -> rpc.figures(Rpc.UNARY).time().getOrDefault(EXECUTOR, 0.0) > 0.9);
            assertThat(late.code()).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
            release.countDown();
            eventually(() ->
                    assertThat(rpc.figures(Rpc.UNARY).failedByStatus()).isEqualTo(Map.of("DEADLINE_EXCEEDED", 1L)));
        } finally {
            release.countDown();
            rpc.close();
            one.shutdown();
        }
    }

    @Test
    void aHandlerThatWaitsForItsOwnTaskIsWhereThatTaskIs() {
        var permits = new Semaphore(0);
        rpc.serve(
                        Rpc.UNARY,
                        Rpc.answering(() -> CompletableFuture.runAsync(
                                        () -> permits.acquireUninterruptibly(),
                                        rpc.resources
                                                .currentCall()
                                                .orElseThrow()
                                                .executor(task -> new Thread(task).start()))
                                .join()))
                .start();
        try {
            rpc.call(Rpc.UNARY);

            expectMostly(POOL, HERE);
        } finally {
            permits.release();
        }
    }

    @Test
    void anAsyncHandlersWaitIsOtherAndItsProfileSaysThatItHasNoThread() throws ControlException {
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();
        rpc.call(Rpc.UNARY);

        eventually(() -> rpc.figures(Rpc.UNARY).time().getOrDefault(OTHER, 0.0) > 0.6);
        Profile profile = wallProfile(ofMillis(50), null);
        assertThat(profile.collapsed()).startsWith("test.Service/Unary;(no thread) ");
        assertThat(profile.tooFewSamples()).isTrue();
    }

    @Test
    void aWallProfileIsOfCallsOnly() {
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();
        rpc.resources.cpu().open("import").close();

        assertThatThrownBy(() -> wallProfile(ofMillis(50), "import"))
                .hasMessageContaining("'import' is not a method, a route or a job");
    }

    @Test
    void aBlockedCallIsListedByItsAgeAndCanBeCancelled() throws ControlException {
        rpc.serve(Rpc.UNARY, Rpc.answering(this::underMonitor)).start();
        synchronized (monitor) {
            Exchange blocked = rpc.call(Rpc.UNARY);
            eventually(() -> assertThat(rpc.resources.snapshot().cpu().runningCalls())
                    .extracting("method", "state", "waitingFor")
                    .containsExactly(tuple("test.Service/Unary", LOCK, HERE)));

            Spi.of(rpc.resources)
                    .control()
                    .cancel(rpc.resources.snapshot().cpu().runningCalls().get(0).id());

            assertThat(blocked.code()).isEqualTo(Status.Code.CANCELLED);
            assertThat(rpc.figures(Rpc.UNARY).failedByStatus()).isEqualTo(Map.of("CANCELLED", 1L));
        }
    }

    @Test
    void cpuThatOutlivesTheCallIsToldApartFromTheCallsOwn() {
        var handle = new CompletableFuture<CallHandle>();
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    CallHandle call = rpc.resources.currentCall().orElseThrow();
                    handle.complete(call);
                    new Thread(() -> {
                                Work.waitFor(release);
                                call.runnable(() -> Work.spin(ofMillis(90))).run();
                            })
                            .start();
                }))
                .start();
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        MethodSnapshot atTheEnd = rpc.settledFigures(Rpc.UNARY);
        Duration cpuAtTheEnd = handle.join().cpu().orElseThrow();

        release.countDown();

        eventually(
                () -> assertThat(rpc.figures(Rpc.UNARY).lateCpuMicrosPerCall()).isBetween(85_000.0, 150_000.0));
        assertThat(rpc.figures(Rpc.UNARY).cpuMicrosPerCall()).isEqualTo(atTheEnd.cpuMicrosPerCall());
        assertThat(handle.join().cpu().orElseThrow()).isGreaterThan(cpuAtTheEnd.plusMillis(85));
        assertThat(handle.join().allocatedBytes().orElseThrow())
                .isEqualTo(rpc.figures(Rpc.UNARY).allocatedBytes());
    }
}
