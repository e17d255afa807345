package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Export;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCall.Listener;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uploads to a server that does not read. It covers {@link OutgoingSendingHalf} and {@link OutgoingStreams}. */
class OutgoingStreamTest {
    private static final long LIMIT = 4 << 20;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Export export = Export.ofMegabytes(24);
    private final BlockingQueue<ServerCall<byte[], byte[]>> served = new LinkedBlockingQueue<>();
    private final List<Integer> received = Collections.synchronizedList(new ArrayList<>());
    private final AtomicInteger halfCloses = new AtomicInteger();

    @BeforeEach
    void switchOn() {
        rpc.settings.streams(streams -> streams.backpressure(true).memoryLimitBytes(LIMIT));
        rpc.serve(Rpc.UPLOAD, this::stall);
    }

    private ServerCall.Listener<byte[]> stall(ServerCall<byte[], byte[]> call, Metadata headers) {
        served.add(call);
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(byte[] message) {
                received.add(Rpc.numberOf(message));
            }

            @Override
            public void onHalfClose() {
                halfCloses.incrementAndGet();
                Rpc.answer(call);
            }
        };
    }

    private static void onAThread(Runnable work) {
        new Thread(work).start();
    }

    private void awaitHeld() {
        eventually(() -> {
            int before = export.sent.get();
            Work.sleep(Duration.ofMillis(100));
            return rpc.streams().held() == 1 && export.sent.get() == before;
        });
    }

    private Exchange heldUpload() {
        Exchange upload = rpc.open(Rpc.UPLOAD).reading();
        onAThread(() -> export.sendTo(upload));
        awaitHeld();
        return upload;
    }

    private void assertAllArrives(Exchange upload) throws InterruptedException {
        served.take().request(Integer.MAX_VALUE);
        assertThat(upload.code()).isEqualTo(Status.Code.OK);
        assertThat(received).isEqualTo(Rpc.upTo(export.messages));
        assertThat(rpc.streams().unsentBytes()).isZero();
    }

    private void assertEndedByTheLimit(Exchange upload, String notHeldBecause) {
        assertThat(upload.reading().code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(upload.status().getDescription()).contains("streams.memory-limit");
        assertThat(rpc.streams().methods())
                .anySatisfy(method -> assertThat(method.notHeldBecause()).contains(notHeldBecause));
        assertThat(halfCloses).hasValue(0);
    }

    @Test
    void withTheDefaultsAnUploadIsOnlyCounted() throws InterruptedException {
        rpc.settings.streams(streams -> streams.backpressure(false));
        rpc.start();
        Exchange upload = rpc.open(Rpc.UPLOAD).reading();

        export.sendTo(upload);

        eventually(() -> rpc.streams().stalled() == 1);
        assertThat(rpc.streams().methods()).singleElement().satisfies(method -> {
            assertThat(method.side()).isEqualTo("client");
            assertThat(method.unsentBytes()).isBetween(14L << 20, 24L << 20);
        });
        assertThat(rpc.resources.snapshot().advice())
                .anySatisfy(advice -> assertThat(advice.finding()).startsWith("The servers that this app calls have"));
        assertAllArrives(upload);
    }

    @ParameterizedTest
    @CsvSource({"NETTY, false, true", "NETTY, true, true", "SHADED, false, false"})
    void aPlainLoopWaitsFromBeforeTheChannelHasConnected(Transport transport, boolean batching, boolean retries)
            throws InterruptedException {
        rpc.transport = transport;
        rpc.settings.batching(settings -> settings.enabled(batching).maxBytes(32 << 10));
        rpc.channelSetup = retries ? ManagedChannelBuilder::enableRetry : ManagedChannelBuilder::disableRetry;
        rpc.start();

        Exchange upload = heldUpload();

        assertThat(rpc.streams().unsentBytes()).isBetween(1L, LIMIT / 4);
        assertAllArrives(upload);
    }

    @Test
    void aSenderIsHeldBehindAnInterceptorThatHidesTheCall() throws InterruptedException {
        rpc.channelSetup = channel -> channel.intercept(new ClientInterceptor() {
            @Override
            public <Q, R> ClientCall<Q, R> interceptCall(
                    MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
                return new Opaque<>(next.newCall(method, options));
            }
        });
        rpc.start();

        assertAllArrives(heldUpload());
    }

    @Test
    void aHeldSenderWakesWhenItsServerEndsTheCall() throws InterruptedException {
        rpc.start();
        Exchange upload = heldUpload();

        served.take().close(Status.ABORTED, new Metadata());

        export.awaitReturn();
        assertThat(upload.code()).isEqualTo(Status.Code.ABORTED);
        assertThat(export.sent).hasValue(export.messages);
    }

    @Test
    void aHeldSenderWakesWhenAnotherThreadCancelsAndItsNextSendThrowsAsOnStock() {
        rpc.start();
        Exchange upload = rpc.open(Rpc.UPLOAD).reading();
        var sending = CompletableFuture.runAsync(() -> export.sendTo(upload), OutgoingStreamTest::onAThread);
        awaitHeld();

        upload.cancel();

        assertThatThrownBy(sending::join).hasRootCauseMessage("call was cancelled");
        assertThat(upload.code()).isEqualTo(Status.Code.CANCELLED);
    }

    @Test
    void theStallTimeoutEndsAnUploadAndItsServerNeverSeesAHalfClose() throws InterruptedException {
        rpc.settings.streams(streams -> streams.stallTimeout(Duration.ofSeconds(1)));
        rpc.start();
        rpc.roundTrip();
        Exchange upload = rpc.open(Rpc.UPLOAD).reading();

        export.sendTo(upload);

        assertThat(upload.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(upload.status().getDescription()).contains("streams.stall-timeout");
        eventually(served.take()::isCancelled);
        assertThat(halfCloses).hasValue(0);
    }

    @Test
    void aSenderThatHasAnotherStreamOpenGoesOn() {
        rpc.start();
        rpc.open(Rpc.UPLOAD).send(Rpc.numbered(0));
        rpc.roundTrip();
        Exchange upload = rpc.open(Rpc.UPLOAD);

        export.sendTo(upload);

        assertEndedByTheLimit(upload, "also sends on other streams");
    }

    @Test
    void aSenderThatHasFinishedItsOtherStreamIsHeld() throws InterruptedException {
        rpc.serve(Rpc.CHAT, Rpc.answering(() -> {})).start();
        Exchange upload = rpc.open(Rpc.UPLOAD).reading();

        onAThread(() -> {
            rpc.stall(Rpc.CHAT);
            export.sendTo(upload);
        });

        awaitHeld();
        assertAllArrives(upload);
    }

    @Test
    void aSenderThatReadsNoResponsesGoesOn() {
        rpc.serve(Rpc.CHAT, this::stall).start();
        rpc.roundTrip();
        Exchange chat = rpc.open(Rpc.CHAT);

        export.sendTo(chat);

        assertEndedByTheLimit(chat, "not reading");
    }

    @Test
    void aCallbackOfABidirectionalCallGoesOn() {
        rpc.serve(Rpc.CHAT, this::stall).start();
        var status = new CompletableFuture<Status>();
        ClientCall<byte[], byte[]> chat = rpc.channel.newCall(Rpc.CHAT, CallOptions.DEFAULT);

        chat.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onReady() {
                        chat.request(1);
                        export.sendTo(Rpc.observer(chat::sendMessage, () -> {}));
                    }

                    @Override
                    public void onClose(Status closedWith, Metadata trailers) {
                        status.complete(closedWith);
                    }
                },
                new Metadata());

        assertThat(status.join().getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(rpc.streams().methods().get(0).notHeldBecause()).contains("peer can still send");
    }

    @Test
    void aHandlerThatUploadsHasNoSlotWhileItWaits() throws InterruptedException {
        rpc.settings.slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)));
        rpc.settings.method(Rpc.UPLOAD.getFullMethodName(), method -> method.slot(SlotMode.NONE));
        var upload = new CompletableFuture<Exchange>();
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    upload.complete(rpc.open(Rpc.UPLOAD).reading());
                    export.sendTo(upload.join());
                    upload.join().status();
                }))
                .start();
        Exchange call = rpc.call(Rpc.UNARY);

        awaitHeld();
        assertThat(rpc.pool().inUse()).isZero();

        assertAllArrives(upload.join());
        assertThat(call.code()).isEqualTo(Status.Code.OK);
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @Test
    void theSecondAttemptOfARetriedUploadIsHeld() throws InterruptedException {
        var retried = Rpc.method("Retried", MethodType.CLIENT_STREAMING);
        var attempts = new AtomicInteger();
        rpc.channelSetup =
                channel -> channel.enableRetry().defaultServiceConfig(Rpc.retrying(2, Status.Code.UNAVAILABLE));
        rpc.serve(retried, (call, headers) -> {
                    if (attempts.incrementAndGet() > 1) {
                        return stall(call, headers);
                    }
                    call.close(Status.UNAVAILABLE, new Metadata());
                    return new ServerCall.Listener<>() {};
                })
                .start();
        Exchange upload = rpc.open(retried).reading();
        eventually(() -> attempts.get() == 2);

        onAThread(() -> export.sendTo(upload));

        awaitHeld();
        assertAllArrives(upload);
    }

    @Test
    void aSenderOnTheOnlyThreadThatCouldConnectItsCallGoesOn() throws InterruptedException {
        ExecutorService only = Executors.newSingleThreadExecutor();
        var small = Export.ofMegabytes(2);
        rpc.channelSetup = channel -> channel.executor(only);
        rpc.start();
        try {
            CompletableFuture<Exchange> upload = CompletableFuture.supplyAsync(
                    () -> {
                        Exchange opened = rpc.open(Rpc.UPLOAD).reading();
                        small.sendTo(opened);
                        return opened;
                    },
                    only);

            served.take().request(Integer.MAX_VALUE);
            assertThat(upload.join().code()).isEqualTo(Status.Code.OK);
            assertThat(received).isEqualTo(Rpc.upTo(small.messages));
        } finally {
            only.shutdown();
        }
    }

    @Test
    void aSenderThatHasTheLockWhichItsResponsesNeedGoesOn() {
        rpc.settings.streams(streams -> streams.memoryLimitBytes(64 << 20));
        rpc.serve(Rpc.CHAT, ServerCalls.asyncBidiStreamingCall(OutgoingStreamTest::echoOnlyWhileReady))
                .start();
        var lock = new ReentrantLock();
        var done = new CompletableFuture<Void>();
        StreamObserver<byte[]> requests = ClientCalls.asyncBidiStreamingCall(
                rpc.channel.newCall(Rpc.CHAT, CallOptions.DEFAULT),
                Rpc.observer(
                        echo -> {
                            lock.lock();
                            try {
                                received.add(Rpc.numberOf(echo));
                            } finally {
                                lock.unlock();
                            }
                        },
                        () -> done.complete(null)));

        lock.lock();
        try {
            export.sendTo(requests);
        } finally {
            lock.unlock();
        }

        done.orTimeout(30, SECONDS).join();
        assertThat(received).isEqualTo(Rpc.upTo(export.messages));
    }

    private static StreamObserver<byte[]> echoOnlyWhileReady(StreamObserver<byte[]> observer) {
        var replies = (ServerCallStreamObserver<byte[]>) observer;
        var paused = new AtomicBoolean(true);
        Runnable readOn = () -> {
            if (replies.isReady() && paused.getAndSet(false)) {
                replies.request(1);
            }
        };
        replies.disableAutoRequest();
        replies.setOnReadyHandler(readOn);
        return Rpc.observer(
                request -> {
                    replies.onNext(request);
                    paused.set(true);
                    readOn.run();
                },
                replies::onCompleted);
    }

    @Test
    void aSenderWhoseServerHasStalledDoesNotHoldUpAGracefulShutdown() {
        rpc.start();
        Exchange upload = heldUpload();
        eventually(() -> rpc.streams().stalled() == 1);

        Spi.of(rpc.resources).beginShutdown();

        export.awaitReturn();
        assertThat(upload.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    }

    @Test
    void anUploadInProcessIsUnmeasuredAndGoesOn() throws InterruptedException {
        rpc.transport = Transport.IN_PROCESS;
        rpc.start();
        Exchange upload = rpc.open(Rpc.UPLOAD).reading();

        export.sendTo(upload);

        assertAllArrives(upload);
        assertThat(rpc.streams().unmeasured()).isOne();
    }

    /** It forwards neither {@code isReady} nor the way to the call behind it. */
    private static final class Opaque<Q, R> extends ClientCall<Q, R> {
        private final ClientCall<Q, R> call;

        Opaque(ClientCall<Q, R> call) {
            this.call = call;
        }

        @Override
        public void start(Listener<R> listener, Metadata headers) {
            call.start(listener, headers);
        }

        @Override
        public void request(int count) {
            call.request(count);
        }

        @Override
        public void cancel(String message, Throwable cause) {
            call.cancel(message, cause);
        }

        @Override
        public void halfClose() {
            call.halfClose();
        }

        @Override
        public void sendMessage(Q message) {
            call.sendMessage(message);
        }
    }
}
