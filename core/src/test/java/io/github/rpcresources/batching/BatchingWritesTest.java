package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Covers {@code BatchedStream}, {@code OutboxFramer}, {@code NettyTransportStream}, {@code BatchingClientInterceptor},
 * {@code BatchingClientCall}, {@code StreamProbeInputStream}, {@code WriteBatchScope}, {@code StreamStats},
 * {@link WriteBatch} and {@code FlushCause}.
 */
class BatchingWritesTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CountDownLatch release = new CountDownLatch(1);

    @BeforeEach
    void switchBatchingOn() {
        rpc.settings.batching(batching -> batching.enabled(true));
    }

    @AfterEach
    void releaseHandlers() {
        release.countDown();
    }

    private static ServerCallHandler<byte[], byte[]> streaming(Consumer<ServerCall<byte[], byte[]>> body) {
        return Rpc.afterHalfClose(call -> {
            call.sendHeaders(new Metadata());
            body.accept(call);
        });
    }

    private static void send(ServerCall<byte[], byte[]> call, int count) {
        Rpc.upTo(count).forEach(i -> call.sendMessage(Rpc.numbered(i)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageArrivesWhileItsSenderIsBlocked(boolean fromOwnThread) {
        Executor sender = fromOwnThread ? task -> new Thread(task).start() : Runnable::run;
        rpc.serve(
                        Rpc.DOWNLOAD,
                        streaming(call -> sender.execute(() -> {
                            send(call, 1);
                            Work.waitFor(release);
                        })))
                .start();

        Exchange call = rpc.call(Rpc.DOWNLOAD);

        eventually(() -> call.numbers().equals(List.of(0)));
        assertThat(rpc.batching(Rpc.DOWNLOAD, "server").batches()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pingPongNeverStalls(boolean directExecutors) {
        if (directExecutors) {
            rpc.serverSetup = ServerBuilder::directExecutor;
            rpc.channelSetup = ManagedChannelBuilder::directExecutor;
        }
        rpc.serve(Rpc.CHAT, ServerCalls.asyncBidiStreamingCall(responses -> responses))
                .start();
        CompletableFuture<Status> done = new CompletableFuture<>();
        ClientCall<byte[], byte[]> call =
                rpc.channel.newCall(Rpc.CHAT, CallOptions.DEFAULT.withDeadlineAfter(60, TimeUnit.SECONDS));
        Object turn = new Object();
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(byte[] pong) {
                        synchronized (turn) {
                            if (Rpc.numberOf(pong) == 999) {
                                call.halfClose();
                            } else {
                                call.sendMessage(Rpc.numbered(Rpc.numberOf(pong) + 1));
                            }
                        }
                        call.request(1);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        done.complete(status);
                    }
                },
                new Metadata());

        call.request(1);
        synchronized (turn) {
            call.sendMessage(Rpc.numbered(0));
        }

        assertThat(done.join().getCode()).isEqualTo(Status.Code.OK);
        assertThat(rpc.batching(Rpc.CHAT, "server").batches()).isEqualTo(1000);
        assertThat(rpc.batching(Rpc.CHAT, "client").batches()).isEqualTo(999);
    }

    @Test
    void bufferedMessagesArriveBeforeAnErrorStatus() {
        rpc.serve(Rpc.DOWNLOAD, streaming(call -> {
                    try (WriteBatch batch = WriteBatch.open()) {
                        send(call, 3);
                        call.close(Status.ABORTED, new Metadata());
                    }
                }))
                .start();

        Exchange call = rpc.call(Rpc.DOWNLOAD);

        assertThat(call.code()).isEqualTo(Status.Code.ABORTED);
        assertThat(call.numbers()).containsExactly(0, 1, 2);
        assertThat(rpc.batching(Rpc.DOWNLOAD, "server"))
                .extracting(
                        BatchingSnapshot.Method::messages,
                        BatchingSnapshot.Method::batches,
                        BatchingSnapshot.Method::bytes)
                .containsExactly(3L, 1L, 3L * 37);
    }

    @Test
    void bufferedMessagesArriveBeforeTheStatusOfAHandlerThatThrows() {
        rpc.serverSetup = ServerBuilder::directExecutor; // So that the event loop cannot flush first.
        rpc.serve(Rpc.DOWNLOAD, streaming(call -> {
                    send(call, 3);
                    throw new IllegalStateException("a bug in the app");
                }))
                .start();

        Exchange call = rpc.call(Rpc.DOWNLOAD);

        assertThat(call.code()).isEqualTo(Status.Code.UNKNOWN);
        assertThat(call.numbers()).containsExactly(0, 1, 2);
    }

    @Test
    void anExplicitBatchNestsAndHoldsUntilItEndsOrFills() {
        CompletableFuture<ServerCall<byte[], byte[]>> opened = new CompletableFuture<>();
        rpc.serve(Rpc.DOWNLOAD, streaming(opened::complete)).start();
        Exchange client = rpc.call(Rpc.DOWNLOAD);
        ServerCall<byte[], byte[]> call = opened.join();
        int perBatch = 16 * 1024 / 37;

        try (WriteBatch outer = WriteBatch.open()) {
            try (WriteBatch inner = WriteBatch.open()) {
                send(call, perBatch + 5);
            }
            eventually(() -> client.messages().size() == perBatch);
            assertThat(rpc.batching(Rpc.DOWNLOAD, "server").batches()).isOne();
        }

        eventually(() -> client.numbers().equals(Rpc.upTo(perBatch + 5)));
        assertThat(rpc.batching(Rpc.DOWNLOAD, "server").flushes())
                .containsEntry("full", 1L)
                .containsEntry("explicit", 1L);
    }

    @Test
    void anotherThreadsSendDoesNotWaitForAnExplicitBatch() {
        CompletableFuture<ServerCall<byte[], byte[]>> opened = new CompletableFuture<>();
        rpc.serve(Rpc.DOWNLOAD, streaming(opened::complete)).start();
        Exchange client = rpc.call(Rpc.DOWNLOAD);

        try (WriteBatch batch = WriteBatch.open()) {
            opened.join().sendMessage(Rpc.numbered(0));
            CompletableFuture.runAsync(() -> opened.join().sendMessage(Rpc.numbered(1)))
                    .join();

            eventually(() -> client.numbers().equals(List.of(0, 1)));
        }
    }

    @Test
    void whereAMethodHasBatchingOffAnExplicitBatchDoesNoHarm() {
        rpc.settings.method("test.Service/Download", method -> method.batching(false));
        rpc.serve(Rpc.DOWNLOAD, streaming(call -> {
                    try (WriteBatch batch = WriteBatch.open()) {
                        send(call, 2);
                        Work.waitFor(release);
                    }
                }))
                .serve(Rpc.UNARY, Rpc.answering(() -> {}))
                .start();

        Exchange call = rpc.call(Rpc.DOWNLOAD);

        eventually(() -> call.numbers().equals(List.of(0, 1)));
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        assertThat(rpc.resources.snapshot().batching().methods()).isEmpty();
    }

    @Test
    void oneMethodCanBeBatchedWhileTheRestAreNot() {
        rpc.settings
                .batching(batching -> batching.enabled(false))
                .method("test.Service/Download", method -> method.batching(true));
        rpc.serve(Rpc.DOWNLOAD, Rpc.answering(() -> {}))
                .serve(Rpc.CHAT, Rpc.answering(() -> {}))
                .start();

        assertThat(List.of(rpc.call(Rpc.DOWNLOAD), rpc.call(Rpc.CHAT)))
                .extracting(Exchange::code)
                .containsOnly(Status.Code.OK);

        assertThat(rpc.resources.snapshot().batching().state()).isEqualTo("active");
        assertThat(rpc.resources.snapshot().batching().methods())
                .extracting(BatchingSnapshot.Method::name)
                .containsOnly("test.Service/Download");
    }

    @Test
    void protobufMessagesOfEverySizeSurviveBothDirections() {
        Marshaller<BytesValue> proto = ProtoUtils.marshaller(BytesValue.getDefaultInstance());
        var echo = Rpc.CHAT.toBuilder(proto, proto).build();
        rpc.serve(echo, ServerCalls.asyncBidiStreamingCall(responses -> responses))
                .start();
        List<byte[]> sent = IntStream.of(1, 0, 30, 8189, 8190, 16_381, 16_382, 0, 100_000, 7)
                .mapToObj(size ->
                        BytesValue.of(ByteString.copyFrom(new byte[size])).toByteArray())
                .toList();
        List<byte[]> received = new CopyOnWriteArrayList<>();
        ClientCall<BytesValue, BytesValue> call = rpc.channel.newCall(echo, CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(BytesValue message) {
                        received.add(message.toByteArray());
                    }
                },
                new Metadata());
        call.request(100);

        call.sendMessage(proto.parse(new ByteArrayInputStream(sent.get(0))));
        eventually(() -> received.size() == 1);
        sent.stream().skip(1).forEach(bytes -> call.sendMessage(proto.parse(new ByteArrayInputStream(bytes))));

        eventually(() -> received.size() == sent.size());
        assertThat(received).containsExactlyElementsOf(sent);
        assertThat(rpc.batching(echo, "server").messages()).isEqualTo(6);
        assertThat(rpc.batching(echo, "client").messages()).isEqualTo(5);
    }

    @Test
    void clientInterceptorsSeeEachRealMessageWheneverTheyWereAdded() {
        List<Object> seen = new CopyOnWriteArrayList<>();
        rpc.channelSetup = channel -> channel.intercept(new ClientInterceptor() {
            @Override
            public <Q, R> ClientCall<Q, R> interceptCall(
                    MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
                return new SimpleForwardingClientCall<Q, R>(next.newCall(method, options)) {
                    @Override
                    public void sendMessage(Q message) {
                        seen.add(message);
                        super.sendMessage(message);
                    }
                };
            }
        });
        rpc.serve(Rpc.UPLOAD, Rpc.answering(() -> {})).start();
        Exchange call = rpc.open(Rpc.UPLOAD).reading();
        eventually(call.call::isReady);

        call.send(Rpc.numbered(0));
        eventually(() -> rpc.figures(Rpc.UPLOAD).messages() == 1);
        IntStream.range(1, 100).forEach(i -> call.send(Rpc.numbered(i)));

        assertThat(call.halfClose().code()).isEqualTo(Status.Code.OK);
        assertThat(seen).map(message -> Rpc.numberOf((byte[]) message)).isEqualTo(Rpc.upTo(100));
        assertThat(rpc.batching(Rpc.UPLOAD, "client").messages()).isEqualTo(99);
    }
}
