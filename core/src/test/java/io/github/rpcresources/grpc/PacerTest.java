package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.CHAT;
import static io.github.rpcresources.testing.Rpc.DOWNLOAD;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.testing.Work;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@CsvSource({"NETTY, false", "NETTY, true", "IN_PROCESS, false"})
class PacerTest {
    private static final MethodDescriptor<byte[], byte[]> HOLD = Rpc.method("Hold", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final BlockingQueue<ServerCall<byte[], byte[]>> holders = new LinkedBlockingQueue<>();
    private final AtomicInteger opened = new AtomicInteger();
    private final AtomicInteger handled = new AtomicInteger();

    PacerTest(Transport transport, boolean batching) {
        rpc.transport = transport;
        rpc.settings
                .slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)).paceStreams(true))
                .batching(options -> options.enabled(batching));
        rpc.serve(HOLD, Rpc.afterHalfClose(holders::add));
    }

    /** Echoes each message after the work, having asked for them one by one or all at once. */
    private ServerCallHandler<byte[], byte[]> echo(int demand, Runnable work) {
        return (call, headers) -> {
            call.sendHeaders(new Metadata());
            call.request(demand);
            opened.incrementAndGet();
            return new ServerCall.Listener<>() {
                @Override
                public void onMessage(byte[] message) {
                    work.run();
                    handled.incrementAndGet();
                    call.sendMessage(Rpc.numbered(Rpc.numberOf(message)));
                    if (demand == 1) {
                        call.request(1);
                    }
                }

                @Override
                public void onHalfClose() {
                    call.close(Status.OK, new Metadata());
                }
            };
        };
    }

    private List<Exchange> open(int streams) {
        List<Exchange> open =
                Stream.generate(() -> rpc.open(CHAT).reading()).limit(streams).toList();
        eventually(() -> opened.get() == streams);
        awaitAnEmptyPool();
        return open;
    }

    private void holdTheSlot() {
        rpc.call(HOLD);
        eventually(() -> !holders.isEmpty());
    }

    private void awaitAnEmptyPool() {
        eventually(() -> rpc.pool().inUse() == 0 && rpc.pool().waiting() == 0);
    }

    private static void sendAll(List<Exchange> streams, int count) {
        Rpc.upTo(count).forEach(i -> streams.forEach(stream -> stream.send(Rpc.numbered(i))));
        streams.forEach(Exchange::halfClose);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, Integer.MAX_VALUE})
    void streamsRunOneAtATimeUnderTheirMethodsLimitAndLoseNothing(int demand) {
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        rpc.settings.slots(slots -> slots.limit(8)).method(CHAT.getFullMethodName(), method -> method.limit(1));
        rpc.serve(CHAT, echo(demand, () -> {
                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                    Work.spin(Duration.ofNanos(20_000));
                    running.decrementAndGet();
                }))
                .start();
        List<Exchange> streams = open(16);

        sendAll(streams, 300);

        assertThat(streams).allSatisfy(stream -> {
            assertThat(stream.code()).isEqualTo(Status.Code.OK);
            assertThat(stream.numbers()).isEqualTo(Rpc.upTo(300));
        });
        assertThat(most).hasValue(1);
        awaitAnEmptyPool();
    }

    @Test
    void aCriticalCallGoesAheadOfAFloodOfMessagesThatHoldNoThreads() {
        AtomicInteger handledBeforeCritical = new AtomicInteger(-1);
        ExecutorService oneThread = Executors.newSingleThreadExecutor();
        rpc.serverSetup = server -> server.executor(oneThread);
        rpc.settings
                .slots(slots -> slots.queueCapacity(64))
                .method(UNARY.getFullMethodName(), method -> method.priority(Priority.CRITICAL));
        rpc.serve(UNARY, Rpc.answering(() -> handledBeforeCritical.set(handled.get())))
                .serve(CHAT, echo(1, () -> {}))
                .start();
        List<Exchange> streams = open(64);
        holdTheSlot();
        sendAll(streams, 5);
        eventually(() -> rpc.pool().waiting() == 64);
        Exchange critical = rpc.call(UNARY);
        eventually(() -> rpc.pool().waiting() == 65);

        Rpc.answer(holders.remove());

        assertThat(critical.code()).isEqualTo(Status.Code.OK);
        assertThat(handledBeforeCritical).hasValue(0);
        assertThat(streams).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(handled).hasValue(320);
        oneThread.shutdown();
    }

    @Test
    void aWaitingStreamPushesBackEvenIfItsHandlerAskedForEverything() {
        rpc.serve(CHAT, echo(Integer.MAX_VALUE, () -> {})).start();
        Exchange stream = open(1).get(0);
        holdTheSlot();

        Rpc.upTo(200).forEach(i -> stream.send(Rpc.numbered(i, 100_000)));
        eventually(() -> rpc.pool().waiting() == 1);
        IntStream.range(0, 20).forEach(i -> rpc.roundTrip());

        assertThat(stream.call.isReady()).isFalse();
        Rpc.answer(holders.remove());
        assertThat(stream.halfClose().code()).isEqualTo(Status.Code.OK);
        assertThat(stream.numbers()).isEqualTo(Rpc.upTo(200));
    }

    @Test
    void aHolderThatWaitsOnAStreamDoesNotHang() {
        rpc.settings.slots(slots -> slots.maxWait(Duration.ofMillis(500)));
        rpc.serve(CHAT, echo(1, () -> {})).start();
        List<Exchange> streams = open(1);
        holdTheSlot();

        sendAll(streams, 500);

        assertThat(streams.get(0).code()).isEqualTo(Status.Code.OK);
        assertThat(handled).hasValue(500);
    }

    @Test
    void aSenderGoesOnFromOnReadyOnlyInATurn() {
        AtomicBoolean ranWithoutASlot = new AtomicBoolean();
        rpc.serve(DOWNLOAD, (call, headers) -> {
                    call.request(2);
                    return new ServerCall.Listener<byte[]>() {
                        private boolean started;

                        @Override
                        public void onHalfClose() {
                            call.sendHeaders(new Metadata());
                            started = true;
                            onReady();
                        }

                        @Override
                        public void onReady() {
                            while (started && call.isReady() && handled.get() < 300) {
                                ranWithoutASlot.compareAndSet(false, !holders.isEmpty());
                                call.sendMessage(Rpc.numbered(handled.getAndIncrement(), 100_000));
                            }
                            if (started && handled.get() == 300) {
                                started = false;
                                call.close(Status.OK, new Metadata());
                            }
                        }
                    };
                })
                .start();
        Exchange download = rpc.open(DOWNLOAD).send(Rpc.numbered(0)).halfClose();
        eventually(download::sawHeaders);
        holdTheSlot();

        download.reading();
        eventually(() -> rpc.pool().waiting() == 1);
        Rpc.answer(holders.remove());

        assertThat(download.code()).isEqualTo(Status.Code.OK);
        assertThat(download.numbers()).isEqualTo(Rpc.upTo(300));
        assertThat(ranWithoutASlot).isFalse();
    }

    @Test
    void streamsThatAreCancelledOrThrowAtAnyMomentLeakNoSlot() {
        AtomicInteger messages = new AtomicInteger();
        AtomicInteger cancelled = new AtomicInteger();
        Logger grpcLog = Logger.getLogger("io.grpc");
        Level usual = grpcLog.getLevel();
        grpcLog.setLevel(Level.OFF);
        rpc.serve(CHAT, echo(1, () -> {
                    if (messages.incrementAndGet() % 1500 == 0) {
                        throw new IllegalStateException("planted");
                    }
                }))
                .start();
        List<Exchange> streams = open(32);

        for (int i = 0; i < 32; i++) {
            Rpc.upTo(20)
                    .forEach(n ->
                            streams.stream().skip(cancelled.get()).forEach(stream -> stream.send(Rpc.numbered(n))));
            rpc.roundTrip();
            streams.get(cancelled.getAndIncrement()).cancel();
        }

        assertThat(rpc.settledFigures(CHAT).calls()).isEqualTo(32);
        awaitAnEmptyPool();
        grpcLog.setLevel(usual);
    }

    @Test
    void aStreamCancelledWhileItWaitsHearsOfItWithoutASlotAndRunsNothingMore() {
        List<String> heard = new CopyOnWriteArrayList<>();
        rpc.serve(CHAT, (call, headers) -> {
                    call.request(256);
                    opened.incrementAndGet();
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] message) {
                            heard.add("message");
                        }

                        @Override
                        public void onHalfClose() {
                            heard.add("half-close");
                        }

                        @Override
                        public void onCancel() {
                            heard.add("cancel");
                        }
                    };
                })
                .start();
        List<Exchange> streams = open(1);
        holdTheSlot();
        sendAll(streams, 1);
        eventually(() -> rpc.pool().waiting() == 1);
        rpc.roundTrip();

        streams.get(0).cancel();

        eventually(() -> heard.contains("cancel"));
        Rpc.answer(holders.remove());
        awaitAnEmptyPool();
        assertThat(heard).containsExactly("cancel");
    }

    /** grpc-java says so of a call whose deadline passes while it is being given {@code onComplete}. */
    @Test
    void aStreamThatSeemsCancelledOnlyAfterItsLastCallbackStillGetsThat() {
        AtomicBoolean completeIsHeld = new AtomicBoolean();
        AtomicBoolean completed = new AtomicBoolean();
        BlockingQueue<ServerCall<byte[], byte[]>> chats = new LinkedBlockingQueue<>();
        rpc.afterWiring = server -> server.intercept(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                var late = new SimpleForwardingServerCall<>(call) {
                    @Override
                    public boolean isCancelled() {
                        return completeIsHeld.get();
                    }
                };
                return new SimpleForwardingServerCallListener<>(next.startCall(late, headers)) {
                    @Override
                    public void onComplete() {
                        super.onComplete();
                        completeIsHeld.set(true);
                    }
                };
            }
        });
        rpc.serve(CHAT, (call, headers) -> {
                    call.request(1);
                    chats.add(call);
                    opened.incrementAndGet();
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onComplete() {
                            completed.set(true);
                        }
                    };
                })
                .start();
        Exchange stream = open(1).get(0);
        holdTheSlot();
        stream.send(Rpc.numbered(0));
        eventually(() -> rpc.pool().waiting() == 1);
        chats.remove().close(Status.OK, new Metadata());
        eventually(completeIsHeld::get);

        Rpc.answer(holders.remove());

        eventually(completed::get);
        awaitAnEmptyPool();
    }

    @Test
    void subscriptionsThatCloseWhenCancelledAreNotTakenForWorkThatOutlivesItsSlot() {
        rpc.serve(DOWNLOAD, (call, headers) -> {
                    call.request(2);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onHalfClose() {
                            call.sendHeaders(new Metadata());
                        }

                        @Override
                        public void onCancel() {
                            call.close(Status.CANCELLED, new Metadata());
                        }
                    };
                })
                .start();

        for (int i = 0; i < 25; i++) {
            Exchange subscription = rpc.call(DOWNLOAD);
            eventually(subscription::sawHeaders);
            subscription.cancel();
        }

        assertThat(rpc.settledFigures(DOWNLOAD).calls()).isEqualTo(25);
        assertThat(rpc.resources.snapshot().advice())
                .noneMatch(advice -> advice.suggestion().contains("until-closed"));
    }

    @Test
    void withoutPacingStreamsRunPastTheLimitAndAdviceNamesTheSetting() {
        rpc.settings.slots(slots -> slots.paceStreams(false));
        rpc.serve(CHAT, echo(1, () -> {})).start();
        List<Exchange> streams = open(30);
        holdTheSlot();

        sendAll(streams, 1);

        assertThat(streams).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(rpc.resources.snapshot().advice())
                .anyMatch(advice -> advice.subject().equals(CHAT.getFullMethodName())
                        && advice.suggestion().contains("rpc-resources.slots.pace-streams"));
    }

    @Test
    void pacingWithNoLimitGetsAdvice() {
        rpc.settings.slots(SlotOptions::unlimited);
        rpc.start();

        GrpcResources.of(rpc.resources).checkSettings(rpc.server);

        assertThat(rpc.resources.snapshot().advice())
                .extracting(Advice::subject)
                .contains("rpc-resources.slots.pace-streams");
    }
}
