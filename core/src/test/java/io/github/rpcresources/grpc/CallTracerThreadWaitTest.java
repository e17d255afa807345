package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.Verdict;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls count from their arrival, while they wait for a thread too. It also covers {@code Arrival}. */
class CallTracerThreadWaitTest {
    private static final int THREADS = 8;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final ExecutorService executor = Executors.newFixedThreadPool(THREADS);
    private final CountDownLatch release = new CountDownLatch(1);

    @AfterEach
    void stopTheExecutor() {
        release.countDown();
        executor.shutdown();
    }

    private void start() {
        rpc.serverSetup = server -> server.executor(executor);
        rpc.start();
    }

    private void takeEveryThread() {
        for (int i = 0; i < THREADS; i++) {
            executor.execute(() -> Work.waitFor(release));
        }
    }

    private List<Exchange> call(int times, MethodDescriptor<byte[], byte[]> method) {
        return Stream.generate(() -> rpc.call(method)).limit(times).toList();
    }

    private void awaitWaitingForThread(int calls) {
        eventually(() -> assertThat(rpc.pool().waitingForThread()).isEqualTo(calls));
    }

    private List<Advice> advice() {
        return rpc.resources.snapshot().advice();
    }

    @Test
    @Tag("matrix")
    void aBurstBehindASmallExecutorShowsInDepthWaitsAndAdvice() {
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> Work.sleep(Duration.ofMillis(200))));
        start();
        rpc.roundTrip();

        assertThat(call(100, Rpc.UNARY)).allMatch(call -> call.status().isOk());

        eventually(() -> assertThat(rpc.pool().depth().max()).isBetween(80.0, 110.0));
        assertThat(rpc.pool().waitMicros().max()).isGreaterThan(1e6);
        assertThat(rpc.settledFigures(Rpc.UNARY).waitMicros().max()).isGreaterThan(1e6);
        assertThat(rpc.pool().waitingForThread()).isZero();
        assertThat(rpc.pool().waited()).isZero();
        eventually(() -> assertThat(advice()).anyMatch(each -> each.finding().contains("for a thread")));
    }

    @ParameterizedTest
    @EnumSource(value = MethodType.class, names = "UNKNOWN", mode = EnumSource.Mode.EXCLUDE)
    void callsAreCountedUntilTheyHaveAThread(MethodType type) {
        rpc.serve(Rpc.ofType(type), Rpc.answering(() -> {}));
        start();
        takeEveryThread();

        List<Exchange> calls = call(20, Rpc.ofType(type));
        awaitWaitingForThread(20);
        release.countDown();

        assertThat(calls).allMatch(call -> call.status().isOk());
        assertThat(rpc.pool().waitingForThread()).isZero();
    }

    @Test
    void aCallWhoseRequestHasNotComeWaitsForNoThread() {
        var started = new CountDownLatch(1);
        rpc.serve(Rpc.UNARY, (call, headers) -> {
            started.countDown();
            return Rpc.answering(() -> {}).startCall(call, headers);
        });
        start();
        Exchange slow = rpc.open(Rpc.UNARY).reading();
        rpc.roundTrip(); // The client sends a unary call's headers only when it next flushes.
        Work.waitFor(started);
        awaitWaitingForThread(0);

        takeEveryThread();
        slow.send(Rpc.numbered(0)).halfClose();

        awaitWaitingForThread(1);
    }

    @Test
    void cancelledCallsLeaveTheCountWithNoThread() {
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}));
        start();
        takeEveryThread();
        List<Exchange> calls = call(20, Rpc.UNARY);
        awaitWaitingForThread(20);

        calls.subList(0, 15).forEach(Exchange::cancel);

        awaitWaitingForThread(5);
    }

    @Test
    void aShutdownLeavesNoCallInTheCount() {
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}));
        start();
        takeEveryThread();
        call(20, Rpc.UNARY);
        awaitWaitingForThread(20);

        rpc.server.shutdownNow();

        awaitWaitingForThread(0);
    }

    @Test
    void callsOfAnUnknownMethodLeaveTheCount() {
        start();

        assertThat(call(20, Rpc.UNARY)).allMatch(call -> call.code() == Status.Code.UNIMPLEMENTED);

        awaitWaitingForThread(0);
    }

    @Test
    void callsThatTheExecutorRejectsLeaveTheCountAndAreFailuresThatTookNoTime() {
        rpc.serverSetup = server -> server.executor(task -> {
            throw new RejectedExecutionException("full");
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        assertThat(call(3, Rpc.UNARY)).noneMatch(call -> call.status().isOk());

        awaitWaitingForThread(0);
        eventually(() ->
                assertThat(rpc.figures(Rpc.UNARY).failedByStatus()).isEqualTo(Map.of("REJECTED_BY_EXECUTOR", 3L)));
        assertThat(rpc.figures(Rpc.UNARY).durationMicros().count()).isZero();
        assertThat(rpc.resources.snapshot().verdict().level()).isEqualTo(Verdict.Level.ATTENTION);
        eventually(() ->
                Engine.of(rpc.resources).calls().open().pick(1, 1, any -> true).isEmpty());
    }
}
