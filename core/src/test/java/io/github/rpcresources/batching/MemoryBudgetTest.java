package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("matrix")
class MemoryBudgetTest {
    private static final long LIMIT = 1 << 20;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Queue<ServerCall<byte[], byte[]>> uploads = new ConcurrentLinkedQueue<>();

    private static Exchange upload(Loopback rpc, int kilobytes) {
        Exchange call = rpc.open(Rpc.UPLOAD).reading();
        byte[] message = new byte[4000];
        Rpc.upTo(kilobytes / 4).forEach(i -> call.send(message));
        return call.halfClose();
    }

    private ServerCall.Listener<byte[]> stallUntilAsked(ServerCall<byte[], byte[]> call, Metadata headers) {
        uploads.add(call);
        return new ServerCall.Listener<>() {
            @Override
            public void onHalfClose() {
                Rpc.answer(call);
            }
        };
    }

    private BatchingSnapshot figures() {
        return rpc.resources.snapshot().batching();
    }

    @Test
    void stalledUploadsShareOneBudgetSayWhenItIsSpentAndLoseNothing() {
        rpc.settings.batching(batching -> batching.enabled(true).memoryLimitBytes(LIMIT));
        rpc.wiresClient = false;
        rpc.serve(Rpc.UPLOAD, this::stallUntilAsked).start();
        List<Exchange> calls = Stream.generate(() -> upload(rpc, 300)).limit(20).toList();

        eventually(
                () -> uploads.size() == 20 && rpc.batching(Rpc.UPLOAD, "server").reason() != null);

        assertThat(rpc.batching(Rpc.UPLOAD, "server").reason()).contains("memory-limit");
        assertThat(rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() * 4000)
                .isLessThan(LIMIT);
        assertThat(figures().memoryBytes()).isBetween(LIMIT / 2, figures().memoryLimit());
        assertThat(rpc.resources.snapshot().advice())
                .extracting(Advice::subject)
                .contains("rpc-resources.batching.memory-limit");
        uploads.forEach(call -> call.request(300));
        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(rpc.settledFigures(Rpc.UPLOAD).messages()).isEqualTo(20 * (75 + 1));
        assertThat(figures().memoryBytes()).isZero();
    }

    @Test
    void cancelledStreamsGiveTheirMemoryBack() {
        rpc.settings.batching(batching -> batching.enabled(true));
        rpc.serve(Rpc.UPLOAD, this::stallUntilAsked).start();
        Exchange call = upload(rpc, 2000);
        eventually(
                () -> !uploads.isEmpty() && rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() > 50);

        call.cancel();

        eventually(() -> figures().memoryBytes() == 0);
    }

    @Test
    void nothingIsReadAheadForACallThatIsWaitingForASlotOrForAuthentication() {
        CountDownLatch release = new CountDownLatch(1);
        rpc.settings
                .batching(batching -> batching.enabled(true))
                .slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)));
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return call.getMethodDescriptor() == Rpc.CHAT
                        ? new ServerCall.Listener<Q>() {}
                        : next.startCall(call, headers);
            }
        });
        rpc.serve(Rpc.UPLOAD, this::stallUntilAsked)
                .serve(Rpc.CHAT, this::stallUntilAsked)
                .serve(Rpc.UNARY, Rpc.answering(() -> Work.waitFor(release)))
                .start();
        rpc.call(Rpc.UNARY);
        eventually(() -> rpc.pool().inUse() == 1);
        Exchange stranger = rpc.open(Rpc.CHAT);
        Rpc.upTo(10).forEach(i -> stranger.send(Rpc.numbered(i)));
        stranger.halfClose();
        upload(rpc, 40);
        eventually(() -> rpc.pool().waiting() == 1 && rpc.figures(Rpc.CHAT).inFlight() == 1);

        // Its answer follows the requests above through the same connection and event loop.
        assertThat(rpc.call(Rpc.method("Unknown", MethodType.UNARY)).code()).isEqualTo(Status.Code.UNIMPLEMENTED);
        assertThat(rpc.batching(Rpc.UPLOAD, "server").readAheadMessages()).isZero();
        release.countDown();

        eventually(() -> rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() == 10);
        assertThat(rpc.batching(Rpc.CHAT, "server").readAheadMessages()).isZero();
    }

    @Test
    void theDefaultKeepsStalledStreamsWithinASmallJvm() throws Exception {
        assertThat(OwnJvm.run(MemoryBudgetTest.class, List.of(), "-Xmx128m", "-XX:MaxDirectMemorySize=400m"))
                .contains("all open, limit 8 MB");
    }

    @Test
    void theDefaultFollowsDirectMemoryWhereThatIsScarcerThanHeap() throws Exception {
        assertThat(OwnJvm.run(StalledDownloads.class, List.of(), "-Xmx2g", "-XX:MaxDirectMemorySize=128m"))
                .contains("all open, limit 8 MB");
    }

    /** Stalls 150 MB of uploads. The client's buffers and the server's windows are direct memory. */
    public static void main(String[] arguments) {
        try (Loopback rpc = new Loopback()) {
            rpc.settings.batching(batching -> batching.enabled(true));
            rpc.channelSetup = ManagedChannelBuilder::disableRetry;
            rpc.serve(Rpc.UPLOAD, (call, headers) -> new ServerCall.Listener<byte[]>() {})
                    .start();
            eventually(() -> rpc.channel.getState(true) == ConnectivityState.READY);
            reportOnceStalled(
                    rpc,
                    Stream.generate(() -> upload(rpc, 300)).limit(500).toList(),
                    () -> rpc.figures(Rpc.UPLOAD).inFlight() == 500);
        }
    }

    private static void reportOnceStalled(Loopback rpc, List<Exchange> calls, Callable<Boolean> stalled) {
        eventually(() -> stalled.call() || calls.stream().anyMatch(Exchange::isClosed));
        assertThat(rpc.call(Rpc.method("Unknown", MethodType.UNARY)).code()).isEqualTo(Status.Code.UNIMPLEMENTED);
        assertThat(calls).noneMatch(Exchange::isClosed);
        System.out.println("all open, limit "
                + Math.round(rpc.resources.snapshot().batching().memoryLimit() / 1048576.0) + " MB");
    }

    /** A thousand producers that obey {@code isReady}, and readers that read nothing. */
    static final class StalledDownloads {
        public static void main(String[] arguments) {
            Queue<ServerCall<byte[], byte[]>> downloads = new ConcurrentLinkedQueue<>();
            byte[] message = new byte[4000];
            try (Loopback rpc = new Loopback()) {
                rpc.settings.batching(batching -> batching.enabled(true));
                rpc.wiresClient = false;
                rpc.channelSetup = channel -> ((NettyChannelBuilder) channel).flowControlWindow(4096);
                rpc.serve(Rpc.DOWNLOAD, (call, headers) -> {
                            call.sendHeaders(new Metadata());
                            downloads.add(call);
                            return new ServerCall.Listener<byte[]>() {
                                @Override
                                public void onReady() {
                                    while (call.isReady()) {
                                        call.sendMessage(message);
                                    }
                                }
                            };
                        })
                        .start();
                reportOnceStalled(
                        rpc,
                        Stream.generate(() ->
                                        rpc.open(Rpc.DOWNLOAD).send(message).halfClose())
                                .limit(1000)
                                .toList(),
                        () -> downloads.size() == 1000 && downloads.stream().noneMatch(ServerCall::isReady));
            }
        }
    }
}
