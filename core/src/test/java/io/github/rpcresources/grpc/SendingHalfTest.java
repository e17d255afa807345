package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.streams.internal.HeldThreads;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Export;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.time.TimeKind;
import io.grpc.CallOptions;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Backpressure on served streams. It covers {@link SenderWork}, {@link ReadinessProxy}, {@link ThreadTraits} and {@link
 * ThreadSources}.
 */
class SendingHalfTest {
    private static final long LIMIT = 4 << 20;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Export export = Export.ofMegabytes(24);
    private final List<ExecutorService> executors = new ArrayList<>();

    @BeforeEach
    void switchOn() {
        rpc.settings.streams(streams -> streams.backpressure(true).memoryLimitBytes(LIMIT));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}));
    }

    @AfterEach
    void endExecutors() {
        executors.forEach(ExecutorService::shutdownNow);
    }

    private ExecutorService kept(ExecutorService executor) {
        executors.add(executor);
        return executor;
    }

    private Executor bound(Executor executor) {
        return task ->
                rpc.resources.currentCall().orElseThrow().executor(executor).execute(task);
    }

    /** Waits until that many are held, and no longer just for the event loop to catch up. */
    private void awaitHeld(int senders) {
        eventually(() -> {
            int before = export.sent.get();
            Work.sleep(Duration.ofMillis(100));
            return rpc.streams().held() == senders && export.sent.get() == before;
        });
    }

    private Exchange heldDownload() {
        rpc.serve(Rpc.DOWNLOAD, export.handler()).start();
        Exchange download = rpc.stall(Rpc.DOWNLOAD);
        awaitHeld(1);
        return download;
    }

    private void assertEndedByTheLimit(Exchange download, String notHeldBecause) {
        export.awaitReturn();
        assertThat(download.reading().code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(download.status().getDescription()).contains("streams.memory-limit");
        assertThat(download.numbers()).isEqualTo(Rpc.upTo(download.numbers().size()));
        assertThat(rpc.streams().methods()).singleElement().satisfies(method -> {
            assertThat(method.notHeldBecause()).contains(notHeldBecause);
            assertThat(method.unsentBytes()).isZero();
        });
    }

    @ParameterizedTest
    @CsvSource({"NETTY, false", "NETTY, true", "SHADED, false"})
    void aPlainLoopWaitsForItsReaderAndLosesNothing(Transport transport, boolean batching) {
        rpc.transport = transport;
        rpc.settings.batching(settings -> settings.enabled(batching).maxBytes(32 << 10));
        Exchange download = heldDownload();

        assertThat(rpc.streams().unsentBytes()).isBetween(1L, LIMIT / 8);
        assertThat(export.returned).hasValue(0);

        export.assertAllArrives(download);
        assertThat(rpc.streams().held()).isZero();
        assertThat(rpc.settledFigures(Rpc.DOWNLOAD).time()).containsKey(TimeKind.READER);
    }

    @Test
    void aHeldSenderWakesWhenItsClientCancels() {
        heldDownload().cancel();

        export.awaitReturn();
        assertThat(rpc.settledFigures(Rpc.DOWNLOAD).failedByStatus()).containsOnlyKeys("CANCELLED");
        assertThat(rpc.figures(Rpc.DOWNLOAD).messages()).isLessThan(export.messages / 2);
    }

    @Test
    void aHeldSenderWakesAtItsDeadline() {
        rpc.serve(Rpc.DOWNLOAD, export.handler()).start();
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        new Exchange(
                        rpc.channel,
                        Rpc.DOWNLOAD,
                        CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.SECONDS),
                        new Metadata())
                .send(Rpc.numbered(0))
                .halfClose();

        export.awaitReturn();
        assertThat(rpc.settledFigures(Rpc.DOWNLOAD).failedByStatus()).containsOnlyKeys("DEADLINE_EXCEEDED");
    }

    @Test
    void aHeldSenderWakesWhenItsServerShutsDown() {
        heldDownload();

        rpc.server.shutdownNow();

        export.awaitReturn();
        assertThat(rpc.streams().unsentBytes()).isZero();
    }

    @Test
    void aHeldSenderWakesWhenTheResourcesCloseAndStillCannotPassTheLimit() {
        Exchange download = heldDownload();

        rpc.resources.close();

        export.awaitReturn();
        assertThat(download.reading().code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    }

    @Test
    void aHeldSenderGoesOnWhenBackpressureIsSwitchedOff() {
        Exchange download = heldDownload();

        Configuration configuration = Spi.of(rpc.resources).configuration();
        configuration.change(configuration.settings().toBuilder()
                .streams(streams -> streams.backpressure(false))
                .build());

        export.awaitReturn();
        export.assertAllArrives(download);
    }

    @Test
    void theStallTimeoutEndsAHeldStreamWithItsReason() {
        rpc.settings.streams(streams -> streams.stallTimeout(Duration.ofMillis(500)));
        rpc.serve(Rpc.DOWNLOAD, export.handler()).start();

        Exchange download = rpc.stall(Rpc.DOWNLOAD);

        export.awaitReturn();
        assertThat(download.reading().code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(download.status().getDescription()).contains("streams.stall-timeout");
        assertThat(rpc.streams().ended()).isOne();
        eventually(() -> assertThat(rpc.resources.snapshot().advice())
                .singleElement()
                .satisfies(
                        advice -> assertThat(advice.finding()).contains("the stall timeout ended 1 of its streams")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"unlimited", "limited", "paced"})
    void aHeldSenderHasNoSlotAndTakesOneAgainToGoOn(String slots) {
        if (!slots.equals("unlimited")) {
            rpc.settings.slots(
                    pool -> pool.limit(1).maxWait(Duration.ofMinutes(1)).paceStreams(slots.equals("paced")));
        }
        var sentWithoutASlot = new AtomicInteger();
        rpc.serve(Rpc.DOWNLOAD, (call, headers) -> {
                    call.request(1);
                    return new ServerCall.Listener<byte[]>() {
                        private boolean halfClosed;

                        @Override
                        public void onHalfClose() {
                            halfClosed = true;
                            call.sendHeaders(new Metadata());
                            send(0, export.messages / 2);
                        }

                        @Override
                        public void onReady() {
                            if (halfClosed && export.sent.get() < export.messages) {
                                send(export.messages / 2, export.messages);
                                call.close(Status.OK, new Metadata());
                            }
                        }

                        private void send(int from, int to) {
                            for (int i = from; i < to; i++) {
                                call.sendMessage(Rpc.numbered(i, export.size));
                                export.sent.incrementAndGet();
                                sentWithoutASlot.addAndGet(
                                        i % 16 == 0 && rpc.pool().inUse() == 0 ? 1 : 0);
                            }
                        }
                    };
                })
                .start();
        Exchange download = rpc.stall(Rpc.DOWNLOAD);

        awaitHeld(1);
        assertThat(rpc.pool().inUse()).isZero();
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        download.call.request(export.messages * 3 / 5);
        eventually(() -> export.sent.get() > export.messages / 2);
        eventually(() -> rpc.streams().held() == 1 && rpc.pool().inUse() == 0);

        export.assertAllArrives(download);
        assertThat(sentWithoutASlot).hasValue(0);
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @Test
    void aSenderThatWaitsForItsSlotLeavesNoneTakenWhenItsClientCancels() {
        var blocker = new CompletableFuture<ServerCall<byte[], byte[]>>();
        var blocking = Rpc.method("Blocking", MethodType.UNARY);
        rpc.settings.slots(pool -> pool.limit(1));
        rpc.serve(blocking, Rpc.afterHalfClose(blocker::complete));
        Exchange download = heldDownload();
        rpc.call(blocking);
        ServerCall<byte[], byte[]> holder = blocker.join();

        download.call.request(export.messages / 2);
        eventually(() -> rpc.pool().waiting() == 1);
        download.cancel();
        export.awaitReturn();
        Rpc.answer(holder);

        eventually(() -> rpc.pool().inUse() == 0 && rpc.pool().waiting() == 0);
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void workThatIsBoundToTheCallIsHeld() {
        rpc.serve(Rpc.DOWNLOAD, export.handlerOn(bound(kept(Executors.newCachedThreadPool()))))
                .start();

        List<Exchange> downloads =
                Stream.generate(() -> rpc.stall(Rpc.DOWNLOAD)).limit(3).toList();

        awaitHeld(3);
        downloads.forEach(export::assertAllArrives);
    }

    @Test
    void aThreadThatDoesNotWorkForTheCallGoesOnUntilTheLimit() {
        rpc.serve(Rpc.DOWNLOAD, export.handlerOn(kept(Executors.newCachedThreadPool())))
                .start();

        assertEndedByTheLimit(rpc.stall(Rpc.DOWNLOAD), "outside the call's callbacks");
        assertThat(rpc.settledFigures(Rpc.DOWNLOAD).failedByStatus()).containsOnlyKeys("RESOURCE_EXHAUSTED");
    }

    @Test
    void anExecutorThatStartsAThreadForEachTaskHasNoBound() {
        rpc.serverSetup = server -> server.executor(task -> new Thread(task).start());

        export.assertAllArrives(heldDownload());
    }

    @Test
    void theOnlyThreadOfAnExecutorIsNeverHeld() {
        rpc.serve(Rpc.DOWNLOAD, export.handlerOn(bound(kept(Executors.newSingleThreadExecutor()))))
                .start();

        assertEndedByTheLimit(rpc.stall(Rpc.DOWNLOAD), "half of its executor's threads");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void virtualThreadsAreHeldHoweverManyThereAre() {
        rpc.serverSetup = server -> server.executor(Work.virtualThreads());
        rpc.serve(Rpc.DOWNLOAD, export.handler()).start();

        List<Exchange> downloads =
                Stream.generate(() -> rpc.stall(Rpc.DOWNLOAD)).limit(6).toList();

        awaitHeld(6);
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        downloads.forEach(export::assertAllArrives);
    }

    /** In every version of Java, a virtual thread keeps its carrier while it initializes a class. */
    private static final class Pinned {
        static final ThreadLocal<Runnable> WORK = new ThreadLocal<>();

        private static final class Initializer {
            static {
                WORK.get().run();
            }
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aVirtualThreadThatKeepsItsCarrierIsHeldAsOneOfTheCarriers() {
        int spared = HeldThreads.Source.CARRIERS.threads() / 2;
        rpc.serverSetup = server -> server.executor(Work.virtualThreads());
        var first = new AtomicBoolean(true);
        rpc.serve(Rpc.DOWNLOAD, ServerCalls.asyncServerStreamingCall((request, replies) -> {
                    if (first.getAndSet(false)) {
                        Pinned.WORK.set(() -> export.sendTo(replies));
                        var unused = new Pinned.Initializer();
                    } else {
                        export.sendTo(replies);
                    }
                }))
                .start();
        rpc.stall(Rpc.DOWNLOAD);
        eventually(() -> rpc.streams().stalled() == 1 || export.returned.get() == 1);

        IntStream.range(0, spared).forEach(call -> rpc.stall(Rpc.DOWNLOAD));

        export.awaitReturn();
        assertThat(rpc.streams().held()).isLessThanOrEqualTo(spared);
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void compressedMessagesAreHeldByWhatTheyTakeOnTheWire() {
        var random = new Random(27);
        rpc.serve(Rpc.DOWNLOAD, ServerCalls.asyncServerStreamingCall((request, replies) -> {
                    ((ServerCallStreamObserver<byte[]>) replies).setCompression("gzip");
                    export.sendTo(Rpc.observer(
                            message -> {
                                byte[] noise = new byte[message.length / 2];
                                random.nextBytes(noise);
                                System.arraycopy(noise, 0, message, noise.length, noise.length);
                                replies.onNext(message);
                            },
                            replies::onCompleted));
                }))
                .start();
        Exchange download = rpc.stall(Rpc.DOWNLOAD);

        awaitHeld(1);
        export.assertAllArrives(download);
    }

    @Test
    void anEventLoopIsNeverHeld() {
        rpc.serverSetup = ServerBuilder::directExecutor;
        rpc.serve(Rpc.DOWNLOAD, export.handler()).start();

        assertEndedByTheLimit(rpc.stall(Rpc.DOWNLOAD), "event loop");
    }

    @Test
    void aReactorThreadThatMayNotBlockIsNeverHeld() {
        Scheduler parallel = Schedulers.newParallel("export", 4);
        try {
            rpc.serve(Rpc.DOWNLOAD, export.handlerOn(bound(parallel::schedule))).start();

            assertEndedByTheLimit(rpc.stall(Rpc.DOWNLOAD), "may not block");
        } finally {
            parallel.dispose();
        }
    }

    private void serveAChatThatExportsForEachRequest(Runnable first) {
        rpc.serve(
                        Rpc.CHAT,
                        ServerCalls.asyncBidiStreamingCall(replies -> Rpc.observer(
                                request -> {
                                    first.run();
                                    export.sendTo(replies);
                                },
                                () -> {})))
                .start();
    }

    @Test
    void aBidirectionalCallbackGoesOnWhileItsClientCanSend() {
        serveAChatThatExportsForEachRequest(() -> {});

        assertEndedByTheLimit(rpc.open(Rpc.CHAT).send(Rpc.numbered(0)), "peer can still send");
    }

    @Test
    void aBidirectionalCallbackIsHeldOnceItsClientHasHalfClosed() {
        var halfClosed = new CompletableFuture<Void>();
        serveAChatThatExportsForEachRequest(halfClosed::join);
        rpc.roundTrip(); // Until the channel has connected, one call can overtake another.

        Exchange chat = rpc.stall(Rpc.CHAT);
        rpc.roundTrip();
        halfClosed.complete(null);

        awaitHeld(1);
        export.assertAllArrives(chat);
    }

    @ParameterizedTest
    @ValueSource(strings = {"visible", "wrapped", "work-stealing"})
    void heldSendersTakeHalfOfABoundedExecutor(String kind) {
        ExecutorService four =
                kept(kind.equals("work-stealing") ? Executors.newWorkStealingPool(4) : Executors.newFixedThreadPool(4));
        rpc.serverSetup = server -> server.executor(kind.equals("wrapped") ? task -> four.execute(task) : four);
        rpc.serve(Rpc.DOWNLOAD, export.handler()).start();
        IntStream.range(0, 4).forEach(warmUp -> rpc.roundTrip());

        IntStream.range(0, 5).forEach(call -> rpc.stall(Rpc.DOWNLOAD));

        eventually(() -> export.returned.get() >= 3 && rpc.streams().ended() >= 3);
        assertThat(rpc.streams().held()).isLessThanOrEqualTo(2);
        assertThat(export.sent.get()).isLessThan(5 * export.messages);
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void aBroadcasterIsNotHeldEvenIfItWorksForTheSubscriberThatStalls() {
        List<StreamObserver<byte[]>> subscribers = new CopyOnWriteArrayList<>();
        Queue<CallHandle> calls = new ConcurrentLinkedQueue<>();
        rpc.serve(Rpc.DOWNLOAD, ServerCalls.asyncServerStreamingCall((request, replies) -> {
                    calls.add(rpc.resources.currentCall().orElseThrow());
                    ((ServerCallStreamObserver<byte[]>) replies).setOnCancelHandler(() -> {});
                    subscribers.add(replies);
                }))
                .start();
        Exchange stalled = rpc.stall(Rpc.DOWNLOAD);
        eventually(() -> subscribers.size() == 1);
        Exchange healthy = rpc.call(Rpc.DOWNLOAD);
        eventually(() -> subscribers.size() == 2);

        calls.remove()
                .runnable(() -> export.sendTo(Rpc.observer(
                        message -> {
                            subscribers.forEach(subscriber -> subscriber.onNext(message));
                            int number = Rpc.numberOf(message);
                            if (number % 64 == 0) {
                                eventually(() -> healthy.messages().size() > number);
                            }
                        },
                        () -> subscribers.get(1).onCompleted())))
                .run();

        export.assertAllArrives(healthy);
        assertEndedByTheLimit(stalled, "also sends on other streams");
    }

    @Test
    void aHandlerThatObeysIsReadyIsNeitherHeldNorEndedByTheLimit() {
        var obeying = Rpc.method("Obeying", MethodType.SERVER_STREAMING);
        var sent = new AtomicInteger();
        rpc.channelSetup = channel -> channel.maxInboundMessageSize(32 << 20);
        rpc.serve(Rpc.DOWNLOAD, export.handlerOn(kept(Executors.newCachedThreadPool())))
                .serve(obeying, ServerCalls.asyncServerStreamingCall((request, observer) -> {
                    var replies = (ServerCallStreamObserver<byte[]>) observer;
                    replies.setOnReadyHandler(() -> {
                        while (replies.isReady()) {
                            replies.onNext(Rpc.numbered(sent.get(), 12 << 20));
                            if (sent.incrementAndGet() == 3) {
                                replies.onCompleted();
                            }
                        }
                    });
                }))
                .start();
        Exchange download = rpc.stall(obeying);
        eventually(() -> rpc.streams().stalled() == 1);

        Exchange runaway = rpc.stall(Rpc.DOWNLOAD);
        export.awaitReturn();

        assertThat(rpc.streams().held()).isZero();
        assertThat(runaway.reading().code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(download.reading().code()).isEqualTo(Status.Code.OK);
        assertThat(download.numbers()).containsExactly(0, 1, 2);
    }

    @Test
    void aSenderIsHeldBehindAnInterceptorThatAlwaysSaysReady() {
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return next.startCall(
                        new SimpleForwardingServerCall<>(call) {
                            @Override
                            public boolean isReady() {
                                return true;
                            }
                        },
                        headers);
            }
        });

        export.assertAllArrives(heldDownload());
    }

    /** The reader goes in step with the sender. A stream that gets ready while nobody waits has an {@code onReady} each time, as on stock. */
    @Test
    void theWaitsOfOneCallbackLeaveAnOnReadyButDoNotPileThemUp() {
        var small = Export.ofMegabytes(3);
        var readies = new AtomicInteger();
        var done = new CompletableFuture<Void>();
        rpc.settings.streams(streams -> streams.memoryLimitBytes(2 << 20));
        rpc.channelSetup = channel -> ((NettyChannelBuilder) channel).flowControlWindow(16 << 10);
        rpc.serve(Rpc.DOWNLOAD, ServerCalls.asyncServerStreamingCall((request, observer) -> {
                    var replies = (ServerCallStreamObserver<byte[]>) observer;
                    replies.setOnReadyHandler(readies::incrementAndGet);
                    replies.setOnCloseHandler(() -> done.complete(null));
                    small.sendTo(replies);
                }))
                .start();
        Exchange download = rpc.stall(Rpc.DOWNLOAD);

        Set<Integer> waitedAt = new HashSet<>();
        while (small.returned.get() == 0) {
            eventually(() -> small.returned.get() > 0 || rpc.streams().held() == 1);
            waitedAt.add(small.sent.get());
            download.call.request(1);
            rpc.roundTrip();
            rpc.roundTrip();
        }
        small.assertAllArrives(download);

        done.join();
        assertThat(readies.get()).isBetween(1, waitedAt.size() / 2);
    }
}
