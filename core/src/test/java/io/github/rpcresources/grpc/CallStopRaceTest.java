package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.DOWNLOAD;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops race with closes, sends and other calls' work, on a few shared threads. */
@Tag("matrix")
class CallStopRaceTest {
    private static final MethodDescriptor<byte[], byte[]> BYSTANDER = Rpc.method("Bystander", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final ExecutorService handlers = Executors.newFixedThreadPool(3);
    private final Set<Integer> stoppedWork = ConcurrentHashMap.newKeySet();

    @AfterEach
    void stopHandlers() {
        handlers.shutdownNow();
    }

    private void work(int call, int micros) {
        try {
            for (int spent = 0; spent < micros; spent += 50) {
                Work.spin(Duration.ofNanos(50_000));
                Tasks.checkpoint();
            }
        } catch (CancellationException e) {
            stoppedWork.add(call);
            throw e;
        }
    }

    private ServerCallHandler<byte[], byte[]> workingAroundTheClose() {
        return ServerCalls.asyncUnaryCall((request, response) -> {
            int call = Rpc.numberOf(request);
            work(call, call % 7 * 400);
            response.onNext(request);
            response.onCompleted();
            rpc.resources.executor().group("jobs").execute(() -> work(call, 500));
            work(call, 500);
        });
    }

    @Test
    void aStopNeverReachesAnotherCallOrWorkThatFollowsANormalClose() {
        rpc.settings.slots(slots -> slots.limit(3).maxWait(Duration.ofMinutes(1)));
        rpc.settings.executor(executor -> executor.threads(1).group("jobs", group -> {}));
        rpc.settings.method(
                UNARY.getFullMethodName(),
                method -> method.maxCpu(Duration.ofMillis(1)).timeout(Duration.ofMillis(15)));
        rpc.serverSetup = server -> server.executor(handlers);
        rpc.serve(UNARY, workingAroundTheClose())
                .serve(BYSTANDER, workingAroundTheClose())
                .start();
        Map<Integer, Status.Code> codes = new HashMap<>();

        for (int first = 0; first < 900; first += 3) {
            List<Exchange> calls = IntStream.range(first, first + 3)
                    .mapToObj(i -> rpc.open(i % 3 == 0 ? BYSTANDER : UNARY)
                            .reading()
                            .send(Rpc.numbered(i))
                            .halfClose())
                    .toList();
            if (first % 4 == 0) {
                Work.spin(Duration.ofNanos(first * 2000L));
                calls.get(2).cancel();
            }
            for (int i = 0; i < 3; i++) {
                codes.put(first + i, calls.get(i).code());
            }
        }

        rpc.settledFigures(UNARY);
        assertThat(rpc.settledFigures(BYSTANDER).abandonedCpuSeconds()).isZero();
        eventually(() -> rpc.resources.snapshot().executor().groups().stream()
                .allMatch(group -> group.queued() + group.running() == 0));
        assertThat(stoppedWork)
                .isNotEmpty()
                .allSatisfy(call -> assertThat(codes.get(call)).isNotEqualTo(Status.Code.OK));
        codes.forEach((call, code) -> assertThat(code)
                .isIn(
                        call % 3 == 0
                                ? List.of(Status.Code.OK)
                                : List.of(
                                        Status.Code.OK,
                                        Status.Code.CANCELLED,
                                        Status.Code.RESOURCE_EXHAUSTED,
                                        Status.Code.DEADLINE_EXCEEDED)));
        assertThat(codes)
                .anySatisfy((call, code) ->
                        assertThat(call % 3 != 0 && code == Status.Code.OK).isTrue());
        assertThat(rpc.pool().inUse()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStopInTheMiddleOfSendingLeavesWholeMessagesInOrderAndThenItsStatus(boolean batching) {
        rpc.settings.method(
                DOWNLOAD.getFullMethodName(),
                method -> method.timeout(Duration.ofMillis(5)).batching(batching));
        rpc.serve(DOWNLOAD, Rpc.afterHalfClose(call -> {
                    call.sendHeaders(new Metadata());
                    for (int i = 0; i < 20_000 && !call.isCancelled(); i++) {
                        call.sendMessage(Rpc.numbered(i));
                    }
                }))
                .start();
        int received = 0;

        for (int round = 0; round < 60; round++) {
            Exchange call = rpc.call(DOWNLOAD);
            assertThat(call.status().getDescription()).contains("timeout of 5ms");
            assertThat(call.numbers()).isEqualTo(Rpc.upTo(call.messages().size()));
            received += call.messages().size();
        }

        assertThat(received).isPositive();
        assertThat(rpc.settledFigures(DOWNLOAD).stopped()).isEqualTo(60);
    }
}
