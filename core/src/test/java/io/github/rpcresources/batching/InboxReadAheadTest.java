package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.CallOptions;
import io.grpc.ClientStreamTracer;
import io.grpc.Detachable;
import io.grpc.HasByteBuffer;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.ServerCall;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Covers {@code InboxDeframer}, {@code FrameReader}, {@code InboundChunk}, {@code MessageInputStream} and
 * {@code DrainBracket}.
 */
class InboxReadAheadTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CompletableFuture<ServerCall<byte[], byte[]>> serverCall = new CompletableFuture<>();
    private final Queue<Integer> serverReceived = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean halfClosed = new AtomicBoolean();

    private final ExecutorService oneThread = Executors.newSingleThreadExecutor();

    @AfterEach
    void stopTheThread() {
        rpc.close();
        oneThread.shutdown();
    }

    /**
     * Returns once a side that runs on {@link #oneThread} or on its event loop has read and delivered all that it will.
     * What one turn leaves undone goes to the next by way of the event loop, so that takes two trips.
     */
    private void settle() {
        rpc.roundTrip();
        rpc.roundTrip();
    }

    @BeforeEach
    void switchBatchingOn() {
        rpc.settings.batching(batching -> batching.enabled(true));
        rpc.serve(Rpc.UPLOAD, (call, headers) -> {
            serverCall.complete(call);
            return new ServerCall.Listener<byte[]>() {
                @Override
                public void onMessage(byte[] message) {
                    serverReceived.add(Rpc.numberOf(message));
                }

                @Override
                public void onHalfClose() {
                    halfClosed.set(true);
                    Rpc.answer(call);
                }
            };
        });
    }

    private void serveDownload(int count) {
        rpc.serve(Rpc.DOWNLOAD, Rpc.afterHalfClose(call -> {
            call.sendHeaders(new Metadata());
            Rpc.upTo(count).forEach(i -> call.sendMessage(Rpc.numbered(i)));
            call.close(Status.OK, new Metadata());
        }));
    }

    private Exchange startDownload(CallOptions options) {
        Exchange call = new Exchange(rpc.channel, Rpc.DOWNLOAD, options, new Metadata())
                .send(Rpc.numbered(0))
                .halfClose();
        eventually(() -> rpc.batching(Rpc.DOWNLOAD, "client").readAheadMessages() == 100);
        return call;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClientGetsExactlyWhatItRequestsAndTheStatusLast(boolean directExecutor) {
        rpc.channelSetup =
                directExecutor ? ManagedChannelBuilder::directExecutor : channel -> channel.executor(oneThread);
        serveDownload(100);
        rpc.start();
        Exchange call = startDownload(CallOptions.DEFAULT);

        for (int total : new int[] {1, 2, 3, 50, 99}) {
            call.call.request(total - call.messages().size());
            eventually(() -> call.messages().size() >= total);
            settle();
            assertThat(call.numbers()).isEqualTo(Rpc.upTo(total));
            assertThat(call.isClosed()).isFalse();
        }
        call.call.request(1);

        assertThat(call.code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void aServerGetsExactlyWhatItRequestsAndTheHalfCloseLast() {
        rpc.serverSetup = server -> server.executor(oneThread);
        rpc.start();
        Exchange call = rpc.open(Rpc.UPLOAD).reading();
        Rpc.upTo(100).forEach(i -> call.send(Rpc.numbered(i)));
        call.halfClose();
        serverCall.join();
        eventually(() -> rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() == 100);

        serverCall.join().request(1);

        eventually(() -> !serverReceived.isEmpty());
        settle();
        assertThat(serverReceived).containsExactly(0);
        assertThat(halfClosed).isFalse();
        serverCall.join().request(99);
        assertThat(call.code()).isEqualTo(Status.Code.OK);
        assertThat(serverReceived).containsExactlyElementsOf(Rpc.upTo(100));
    }

    @Test
    void aBlockingStubGetsEveryMessageInOrder() {
        serveDownload(20_000);
        rpc.start();
        List<Integer> numbers = new ArrayList<>();

        ClientCalls.blockingServerStreamingCall(rpc.channel, Rpc.DOWNLOAD, CallOptions.DEFAULT, Rpc.numbered(0))
                .forEachRemaining(message -> numbers.add(Rpc.numberOf(message)));

        assertThat(numbers).isEqualTo(Rpc.upTo(20_000));
        assertThat(rpc.batching(Rpc.DOWNLOAD, "client").readAheadMessages()).isGreaterThan(19_000);
    }

    @Test
    void aCancelDropsWhatWasReadAhead() {
        serveDownload(100);
        rpc.start();
        Exchange call = startDownload(CallOptions.DEFAULT);

        call.cancel();
        call.call.request(100);

        assertThat(call.code()).isEqualTo(Status.Code.CANCELLED);
        assertThat(call.messages()).isEmpty();
    }

    @Test
    void aDeadlineEndsACallWhoseStatusIsHeldBehindUnreadMessages() {
        serveDownload(100);
        rpc.start();
        assertThat(rpc.call(Rpc.DOWNLOAD).code()).isEqualTo(Status.Code.OK);

        Exchange call = new Exchange(
                rpc.channel,
                Rpc.DOWNLOAD,
                CallOptions.DEFAULT.withDeadlineAfter(500, TimeUnit.MILLISECONDS),
                new Metadata());

        assertThat(call.send(Rpc.numbered(0)).halfClose().code()).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
    }

    @Test
    void aSlowHandlerHoldsNoMoreThanTheBudgetAndOneMessage() {
        int budget = 32 * 1024;
        AtomicLong readFromTransport = new AtomicLong();
        rpc.settings.batching(batching -> batching.readAheadBytes(budget));
        rpc.serverSetup = server -> server.maxInboundMessageSize(5 << 20)
                .addStreamTracerFactory(new ServerStreamTracer.Factory() {
                    @Override
                    public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                        return new ServerStreamTracer() {
                            @Override
                            public void inboundWireSize(long bytes) {
                                readFromTransport.addAndGet(bytes);
                            }
                        };
                    }
                });
        rpc.start();
        List<Integer> sizes =
                IntStream.range(0, 208).mapToObj(i -> i < 200 ? 1000 : 4 << 20).toList();
        Exchange call = rpc.open(Rpc.UPLOAD).reading();
        Rpc.upTo(sizes.size()).forEach(i -> call.send(Rpc.numbered(i, sizes.get(i))));
        call.halfClose();
        eventually(() -> readFromTransport.get() > budget / 2);

        long delivered = 0;
        for (int i = 0; i < sizes.size(); i++) {
            settle();
            assertThat(readFromTransport.get() - delivered).isLessThanOrEqualTo(budget + 1000);
            serverCall.join().request(1);
            int expected = i + 1;
            eventually(() -> serverReceived.size() == expected);
            delivered += sizes.get(i);
        }

        assertThat(call.code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void validMessagesAreDeliveredBeforeAnOversizedOneFailsTheCall() {
        rpc.serverSetup = server -> server.maxInboundMessageSize(100);
        rpc.start();
        Exchange call = rpc.open(Rpc.UPLOAD).reading();
        Rpc.upTo(10).forEach(i -> call.send(Rpc.numbered(i)));
        call.send(new byte[101]).halfClose();
        serverCall.join();
        eventually(() -> rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() == 10);

        serverCall.join().request(11);

        assertThat(call.code()).isIn(Status.Code.RESOURCE_EXHAUSTED, Status.Code.CANCELLED);
        assertThat(serverReceived).containsExactlyElementsOf(Rpc.upTo(10));
    }

    @Test
    void aBadFrameRequestedAsTheStreamEndsFailsThatCallAndNoOther() {
        serveDownload(1);
        rpc.start();
        Exchange bystander = rpc.open(Rpc.UPLOAD).reading();
        serverCall.join();
        CompletableFuture<Exchange> opened = new CompletableFuture<>();
        CallOptions options = CallOptions.DEFAULT
                .withMaxInboundMessageSize(10)
                .withStreamTracerFactory(new ClientStreamTracer.Factory() {
                    @Override
                    public ClientStreamTracer newClientStreamTracer(
                            ClientStreamTracer.StreamInfo info, Metadata headers) {
                        return new ClientStreamTracer() {
                            @Override
                            public void inboundTrailers(Metadata trailers) {
                                opened.join().call.request(1);
                            }
                        };
                    }
                });
        opened.complete(new Exchange(rpc.channel, Rpc.DOWNLOAD, options, new Metadata()));

        assertThat(opened.join().send(Rpc.numbered(0)).halfClose().code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(bystander.halfClose().code()).isEqualTo(Status.Code.OK);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatWasReadAheadStopsFlowingOnceTheServerHasClosedOrTheClientHasCancelled(boolean cancel) {
        CompletableFuture<ServerCall<byte[], byte[]>> started = new CompletableFuture<>();
        CompletableFuture<Exchange> client = new CompletableFuture<>();
        rpc.serve(Rpc.CHAT, (call, headers) -> {
                    started.complete(call);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] message) {
                            serverReceived.add(Rpc.numberOf(message));
                            if (cancel) {
                                client.join().cancel();
                                eventually(call::isCancelled);
                            } else if (serverReceived.size() == 1) {
                                call.close(Status.INVALID_ARGUMENT, new Metadata());
                            }
                            call.request(1);
                        }
                    };
                })
                .start();
        client.complete(rpc.open(Rpc.CHAT).reading());
        Rpc.upTo(100).forEach(i -> client.join().send(Rpc.numbered(i)));
        started.join();
        eventually(() -> rpc.batching(Rpc.CHAT, "server").readAheadMessages() == 100);

        started.join().request(cancel ? 100 : 1);

        assertThat(rpc.settledFigures(Rpc.CHAT).calls()).isOne();
        assertThat(serverReceived).containsExactly(0);
    }

    @Test
    void aMarshallerCanDetachAMessageAndReadItsBuffers() {
        Marshaller<byte[]> zeroCopy = new Marshaller<>() {
            @Override
            public InputStream stream(byte[] value) {
                return Rpc.BYTES.stream(value);
            }

            @Override
            public byte[] parse(InputStream message) {
                try (InputStream own = ((Detachable) message).detach()) {
                    assertThat(message.read()).isEqualTo(-1);
                    assertThat(((HasByteBuffer) own).byteBufferSupported()).isTrue();
                    ByteBuffer whole = ByteBuffer.allocate(own.available());
                    while (own.available() > 0) {
                        ByteBuffer part = ((HasByteBuffer) own).getByteBuffer();
                        own.skipNBytes(part.remaining());
                        whole.put(part);
                    }
                    return whole.array();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
        var method = Rpc.CHAT.toBuilder(zeroCopy, zeroCopy).build();
        rpc.serve(method, ServerCalls.asyncBidiStreamingCall(responses -> responses))
                .start();
        Exchange call = rpc.open(method).reading();

        Rpc.upTo(100).forEach(i -> call.send(Rpc.numbered(i)));

        assertThat(call.halfClose().code()).isEqualTo(Status.Code.OK);
        assertThat(call.numbers()).isEqualTo(Rpc.upTo(100));
        assertThat(rpc.batching(method, "client").readAheadMessages()).isPositive();
    }

    @Test
    void aWindowSmallerThanAMessageDoesNotStall() {
        rpc.serverSetup = server -> ((io.grpc.netty.NettyServerBuilder) server).flowControlWindow(1000);
        rpc.start();
        Exchange call = rpc.open(Rpc.UPLOAD).reading();
        serverCall.join().request(50);

        Rpc.upTo(50).forEach(i -> call.send(Rpc.numbered(i, 5000)));

        assertThat(call.halfClose().code()).isEqualTo(Status.Code.OK);
        assertThat(serverReceived).containsExactlyElementsOf(Rpc.upTo(50));
    }

    @Test
    void aBudgetOfZeroTurnsItOff() {
        rpc.settings.batching(batching -> batching.readAheadBytes(0));
        serveDownload(100);
        rpc.start();

        Exchange call = rpc.call(Rpc.DOWNLOAD);

        assertThat(call.code()).isEqualTo(Status.Code.OK);
        assertThat(call.numbers()).isEqualTo(Rpc.upTo(100));
        assertThat(rpc.batching(Rpc.DOWNLOAD, "client").readAheadMessages()).isZero();
    }
}
