package io.github.rpcresources.batching;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.internal.GrpcUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("matrix")
class OutboxRaceTest {
    private static final int STREAMS = 10_000;
    private static final int MESSAGES = 12;

    @Test
    @Timeout(300)
    void flushesRacingSendsClosesAndCancelsLoseAndLeakNothing() throws Exception {
        String output = OwnJvm.run(
                OutboxRaceTest.class,
                List.of(),
                "-Dio.netty.leakDetection.level=paranoid",
                "-Dio.netty.leakDetection.targetRecords=0");

        assertThat(output).contains("checked " + STREAMS);
        assertThat(output.split("(?=SEVERE)", -1))
                .filteredOn(report -> report.startsWith("SEVERE"))
                .allMatch(OutboxRaceTest::isStockLeak);
    }

    /** With or without batching, this one version's server drops a write to a stream that has just been reset. */
    private static boolean isStockLeak(String report) {
        return GrpcUtil.getGrpcBuildVersion().getImplementationVersion().equals("1.63.0")
                && report.contains("OutboxFramer.write");
    }

    public static void main(String[] arguments) {
        assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
        ExecutorService senders = Executors.newFixedThreadPool(4);
        AtomicInteger outOfOrder = new AtomicInteger();
        try (Loopback rpc = new Loopback()) {
            rpc.settings.batching(batching -> batching.enabled(true).maxBytes(256));
            rpc.serve(Rpc.CHAT, (call, headers) -> echoFrom(senders, call, outOfOrder))
                    .start();
            Random random = new Random(1);
            for (int started = 0; started < STREAMS; started += 50) {
                Stream.generate(() -> random.nextInt(3 * MESSAGES))
                        .limit(50)
                        .map(cancelAt -> CompletableFuture.supplyAsync(() -> converse(rpc, cancelAt), senders))
                        .toList()
                        .forEach(call -> check(call.join()));
            }
            rpc.settledFigures(Rpc.CHAT);
            assertThat(outOfOrder).hasValue(0);
            assertThat(rpc.batching(Rpc.CHAT, "client").messages()).isPositive();
        } finally {
            senders.shutdownNow();
        }
        for (int i = 0; i < 5; i++) {
            System.gc();
            Work.sleep(Duration.ofMillis(50));
            PooledByteBufAllocator.DEFAULT.directBuffer().release(); // Leaks are reported when a buffer is allocated.
        }
        System.out.println("checked " + STREAMS);
    }

    private static Exchange converse(Loopback rpc, int cancelAt) {
        Exchange call = rpc.open(Rpc.CHAT).reading();
        for (int i = 0; i < MESSAGES; i++) {
            if (i == cancelAt) {
                call.cancel();
                return call;
            }
            call.send(Rpc.numbered(i));
        }
        call.halfClose();
        if (cancelAt < MESSAGES + 4) {
            CompletableFuture.delayedExecutor(cancelAt - MESSAGES, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(call::cancel);
        }
        return call;
    }

    private static void check(Exchange call) {
        assertThat(call.code()).isIn(Status.Code.OK, Status.Code.CANCELLED);
        assertThat(call.numbers())
                .isEqualTo(Rpc.upTo(
                        call.code() == Status.Code.OK
                                ? MESSAGES
                                : call.numbers().size()));
    }

    /** Echoes from the app's own threads, so that each send races the event loop's flush. */
    private static ServerCall.Listener<byte[]> echoFrom(
            Executor senders, ServerCall<byte[], byte[]> call, AtomicInteger outOfOrder) {
        call.sendHeaders(new Metadata());
        call.request(1);
        return new ServerCall.Listener<byte[]>() {
            private CompletableFuture<Void> sent = CompletableFuture.completedFuture(null);
            private int expected;

            @Override
            public void onMessage(byte[] message) {
                outOfOrder.addAndGet(Rpc.numberOf(message) == expected++ ? 0 : 1);
                sent = sent.thenRunAsync(() -> call.sendMessage(message), senders);
                call.request(1);
            }

            @Override
            public void onHalfClose() {
                sent = sent.thenRunAsync(() -> call.close(Status.OK, new Metadata()), senders);
            }
        };
    }
}
