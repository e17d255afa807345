package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.util.MutableHandlerRegistry;
import java.io.DataInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Awkward servers, on which a call under a limit must go as it would on stock.
 *
 * <p>It also covers {@code CallExecutor} and {@code BareCalls}.
 */
class AdmissionGateAsOnStockTest {
    private static final MethodDescriptor<byte[], byte[]> HOLD = Rpc.method("Hold", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CompletableFuture<ServerCall<byte[], byte[]>> holder = new CompletableFuture<>();

    @BeforeEach
    void limitToOne() {
        rpc.settings.slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)));
        rpc.serve(HOLD, Rpc.afterHalfClose(holder::complete));
    }

    private void startFull() {
        rpc.start();
        rpc.call(HOLD);
        holder.join();
    }

    private void freeTheSlotOnceWaiting(int calls) {
        eventually(() -> rpc.pool().waiting() == calls);
        Rpc.answer(holder.join());
    }

    @ParameterizedTest
    @EnumSource
    void aCallResumesOnTheExecutorThatCallExecutorGaveIt(Transport transport) {
        ExecutorService own = Executors.newSingleThreadExecutor(task -> new Thread(task, "own"));
        Queue<String> threads = new ConcurrentLinkedQueue<>();
        rpc.transport = transport;
        rpc.wiring = grpc -> grpc.withExecutor(task -> new Thread(task, "the server's").start());
        rpc.serverSetup = server -> server.callExecutor(new ServerCallExecutorSupplier() {
            @Override
            public <Q, R> Executor getExecutor(ServerCall<Q, R> call, Metadata headers) {
                return own;
            }
        });
        rpc.serve(
                Rpc.UNARY,
                Rpc.answering(() -> threads.add(Thread.currentThread().getName())));
        startFull();
        List<Exchange> calls =
                Stream.generate(() -> rpc.call(Rpc.UNARY)).limit(3).toList();

        freeTheSlotOnceWaiting(3);

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(threads).containsExactly("own", "own", "own");
        rpc.close();
        own.shutdown();
    }

    @Test
    void anExecutorThatCannotBeFoundIsWarnedOf() {
        rpc.afterWiring = server -> server.intercept(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return next.startCall(new OpaqueCall<>(call), headers);
            }
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}));
        startFull();

        try (var warnings = new CapturedWarnings(GrpcResources.class.getName())) {
            Exchange call = rpc.call(Rpc.UNARY);
            freeTheSlotOnceWaiting(1);

            assertThat(call.code()).isEqualTo(Status.Code.OK);
            assertThat(warnings.messages()).singleElement().asString().contains("a pool of ours", "callExecutor");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anErrorFromAHandlerReachesTheThreadsOwnHandler(boolean waits) {
        Error error = new AssertionError("a bug in the app");
        CompletableFuture<Throwable> uncaught = new CompletableFuture<>();
        rpc.serverSetup = server -> server.executor(task -> {
            Thread thread = new Thread(task);
            thread.setUncaughtExceptionHandler((dying, thrown) -> uncaught.complete(thrown));
            thread.start();
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
            throw error;
        }));
        startFull();
        if (!waits) {
            freeTheSlotOnceWaiting(0);
            rpc.settledFigures(HOLD);
        }

        Exchange call = rpc.call(Rpc.UNARY);
        if (waits) {
            freeTheSlotOnceWaiting(1);
        }

        assertThat(call.code()).isEqualTo(Status.Code.UNKNOWN);
        assertThat(uncaught.join()).isSameAs(error);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void priorityCountsBehindAnInterceptorThatReadsTheRequestFirst(boolean startsAtTheHalfClose) {
        Queue<Integer> order = new ConcurrentLinkedQueue<>();
        rpc.wiring = grpc -> grpc.withPriorityHeader("x-priority");
        rpc.beforeAdmission = List.of(readingFirst(startsAtTheHalfClose));
        rpc.serve(Rpc.UNARY, ServerCalls.asyncUnaryCall((request, responses) -> {
            order.add(Rpc.numberOf(request));
            responses.onNext(request);
            responses.onCompleted();
        }));
        startFull();
        List<Exchange> calls = new ArrayList<>();
        for (String priority : List.of("low", "critical")) {
            calls.add(new Exchange(rpc.channel, Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("x-priority", priority))
                    .reading()
                    .send(Rpc.numbered(calls.size()))
                    .halfClose());
            eventually(() -> rpc.pool().waiting() == calls.size());
        }

        freeTheSlotOnceWaiting(2);

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(order).containsExactly(1, 0);
    }

    /** Passes on nothing but the request and the half-close. */
    private static ServerInterceptor readingFirst(boolean startsAtTheHalfClose) {
        return new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                call.request(1);
                return new ServerCall.Listener<>() {
                    private ServerCall.Listener<Q> inner;
                    private Q request;

                    @Override
                    public void onMessage(Q message) {
                        request = message;
                        if (!startsAtTheHalfClose) {
                            start();
                        }
                    }

                    @Override
                    public void onHalfClose() {
                        if (startsAtTheHalfClose) {
                            start();
                        }
                        inner.onHalfClose();
                    }

                    private void start() {
                        inner = next.startCall(call, headers);
                        inner.onMessage(request);
                    }
                };
            }
        };
    }

    @ParameterizedTest
    @EnumSource(value = MethodType.class, names = "UNKNOWN", mode = EnumSource.Mode.EXCLUDE)
    void aMethodWithoutTheAdmissionInterceptorIsAdmittedAfterItsOwnInterceptors(MethodType type) throws Exception {
        var method = Rpc.ofType(type);
        AtomicInteger authenticated = new AtomicInteger();
        AtomicInteger handled = new AtomicInteger();
        startFull();
        GrpcResources grpc = GrpcResources.of(rpc.resources);
        MutableHandlerRegistry fallback = new MutableHandlerRegistry();
        fallback.addService(ServerInterceptors.intercept(
                ServerServiceDefinition.builder(Rpc.SERVICE)
                        .addMethod(method, Rpc.answering(handled::incrementAndGet))
                        .build(),
                new ServerInterceptor() {
                    @Override
                    public <Q, R> ServerCall.Listener<Q> interceptCall(
                            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                        authenticated.incrementAndGet();
                        return next.startCall(call, headers);
                    }
                }));
        String name = InProcessServerBuilder.generateName();
        Server other = InProcessServerBuilder.forName(name)
                .fallbackHandlerRegistry(fallback)
                .intercept(grpc.serverInterceptor())
                .build()
                .start();
        ManagedChannel channel = InProcessChannelBuilder.forName(name).build();
        try {
            Exchange call = new Exchange(channel, method, CallOptions.DEFAULT, new Metadata())
                    .reading()
                    .send(Rpc.numbered(0))
                    .halfClose();
            eventually(() -> rpc.pool().waiting() == 1);
            assertThat(List.of(authenticated.get(), handled.get())).containsExactly(1, 0);

            freeTheSlotOnceWaiting(1);

            assertThat(call.code()).isEqualTo(Status.Code.OK);
        } finally {
            channel.shutdownNow();
            other.shutdownNow();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterceptorThatFreesRequestsSeesThatOfAWaiterThatIsRefusedOrCancelled(boolean cancelled) {
        Queue<Object> seen = new ConcurrentLinkedQueue<>();
        Queue<Object> handled = new ConcurrentLinkedQueue<>();
        rpc.settings.slots(slots -> slots.maxWait(Duration.ofMillis(cancelled ? 60_000 : 20)));
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
                    @Override
                    public void onMessage(Q request) {
                        seen.add(call.getMethodDescriptor());
                        super.onMessage(request);
                    }
                };
            }
        });
        rpc.serve(Rpc.UNARY, onEachRequest((call, request) -> handled.add(request)));
        startFull();

        Exchange call = rpc.call(Rpc.UNARY);
        if (cancelled) {
            eventually(() -> rpc.pool().waiting() == 1);
            call.cancel();
        }

        assertThat(call.code()).isEqualTo(cancelled ? Status.Code.CANCELLED : Status.Code.RESOURCE_EXHAUSTED);
        eventually(() -> assertThat(seen).containsExactly(HOLD, Rpc.UNARY));
        rpc.settledFigures(Rpc.UNARY);
        assertThat(handled).isEmpty();
    }

    private static <Q> ServerCallHandler<Q, byte[]> onEachRequest(BiConsumer<ServerCall<Q, byte[]>, Q> body) {
        return (call, headers) -> {
            call.request(2);
            return new ServerCall.Listener<>() {
                @Override
                public void onMessage(Q request) {
                    body.accept(call, request);
                }
            };
        };
    }

    @Test
    void aSecondRequestOnAUnaryCallWaitsForASlotLikeTheFirst() {
        Queue<Integer> slotsInUse = new ConcurrentLinkedQueue<>();
        rpc.serve(
                Rpc.UNARY,
                onEachRequest((call, request) -> slotsInUse.add(rpc.pool().inUse())));
        startFull();
        var sentAsAStream = Rpc.method("Unary", MethodType.BIDI_STREAMING);

        rpc.open(sentAsAStream).send(Rpc.numbered(0)).send(Rpc.numbered(1));
        eventually(() -> rpc.pool().waiting() == 1);
        assertThat(slotsInUse).isEmpty();
        freeTheSlotOnceWaiting(1);

        eventually(() -> assertThat(slotsInUse).containsExactly(1, 1));
    }

    @Test
    void aHandlerThatAsksForOneRequestGetsItThoughASecondFollows() {
        rpc.serve(Rpc.UNARY, (call, headers) -> {
                    call.request(1);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] request) {
                            if (Rpc.numberOf(request) == 0) {
                                Rpc.answer(call);
                            }
                        }
                    };
                })
                .start();

        Exchange call = rpc.open(Rpc.method("Unary", MethodType.BIDI_STREAMING)).reading();

        assertThat(call.send(Rpc.numbered(0)).send(Rpc.numbered(1)).halfClose().code())
                .isEqualTo(Status.Code.OK);
    }

    @Test
    void aRequestThatWrapsItsStreamKeepsItsTypeAndIsStillReadable() {
        Marshaller<DataInputStream> lazy = new Marshaller<>() {
            @Override
            public InputStream stream(DataInputStream value) {
                return value;
            }

            @Override
            public DataInputStream parse(InputStream stream) {
                return new DataInputStream(stream);
            }
        };
        rpc.serve(Rpc.UNARY.toBuilder(lazy, Rpc.BYTES).build(), onEachRequest((call, request) -> {
            call.sendHeaders(new Metadata());
            call.sendMessage(Rpc.BYTES.parse(request));
            call.close(Status.OK, new Metadata());
        }));
        startFull();
        Exchange call = rpc.open(Rpc.UNARY).reading().send(Rpc.numbered(7)).halfClose();

        freeTheSlotOnceWaiting(1);

        assertThat(call.code()).isEqualTo(Status.Code.OK);
        assertThat(call.numbers()).containsExactly(7);
    }

    @ParameterizedTest
    @EnumSource(names = {"NETTY", "IN_PROCESS"})
    void underADirectExecutorAHandlerThatWorksOnAfterClosingKeepsItsContextAndBlocksNobody(Transport transport) {
        CountDownLatch othersWereServed = new CountDownLatch(1);
        CompletableFuture<Boolean> cancelledUnderIt = new CompletableFuture<>();
        CompletableFuture<Context> context = new CompletableFuture<>();
        rpc.transport = transport;
        rpc.serverSetup = ServerBuilder::directExecutor;
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
            context.complete(Context.current());
            Rpc.answer(call);
            Work.waitFor(othersWereServed);
            cancelledUnderIt.complete(Context.current().isCancelled());
        }));
        startFull();
        Exchange call = rpc.call(Rpc.UNARY, CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.HOURS), new Metadata());
        freeTheSlotOnceWaiting(1);
        assertThat(call.code()).isEqualTo(Status.Code.OK);

        assertThat(rpc.call(Rpc.method("Unknown", MethodType.UNARY)).code()).isEqualTo(Status.Code.UNIMPLEMENTED);
        othersWereServed.countDown();

        assertThat(cancelledUnderIt.join()).isFalse();
        assertThat(context.join().getDeadline().timeRemaining(TimeUnit.MINUTES)).isBetween(55L, 60L);
        eventually(context.join()::isCancelled);
    }

    @Test
    void everyRequestOfAnInProcessCallIsCounted() {
        rpc.transport = Transport.IN_PROCESS;
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        Rpc.upTo(200).forEach(i -> rpc.call(Rpc.UNARY).code());

        assertThat(rpc.settledFigures(Rpc.UNARY).messages()).isEqualTo(400);
    }

    /** Forwards by hand, so that nothing can see through it. */
    private static final class OpaqueCall<Q, R> extends ServerCall<Q, R> {
        private final ServerCall<Q, R> call;

        OpaqueCall(ServerCall<Q, R> call) {
            this.call = call;
        }

        @Override
        public void request(int count) {
            call.request(count);
        }

        @Override
        public void sendHeaders(Metadata headers) {
            call.sendHeaders(headers);
        }

        @Override
        public void sendMessage(R message) {
            call.sendMessage(message);
        }

        @Override
        public void close(Status status, Metadata trailers) {
            call.close(status, trailers);
        }

        @Override
        public boolean isCancelled() {
            return call.isCancelled();
        }

        @Override
        public MethodDescriptor<Q, R> getMethodDescriptor() {
            return call.getMethodDescriptor();
        }
    }
}
