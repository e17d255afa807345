package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.internal.DefaultRpcResources;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.metrics.Bucket;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.services.HealthStatusManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Covers {@link AdmissionGates}, {@link AdmissionInterceptor}, {@link Callback}, {@link UniformListener} and
 * {@link ServerWiring}.
 */
class AdmissionGateTest {
    private static final MethodDescriptor<byte[], byte[]> HOLD = Rpc.method("Hold", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CountDownLatch release = new CountDownLatch(1);
    private final AtomicInteger handled = new AtomicInteger();

    @BeforeEach
    void serveAMethodThatHoldsItsSlot() {
        rpc.settings.slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)));
        rpc.serve(HOLD, Rpc.answering(() -> Work.waitFor(release)));
    }

    @AfterEach
    void releaseHandlers() {
        release.countDown();
    }

    /** Starts a call, and returns once the pool has seen it. */
    private Exchange arrive(MethodDescriptor<byte[], byte[]> method, CallOptions options, Metadata headers) {
        long before = settledArrivals();
        Exchange call = rpc.call(method, options, headers);
        eventually(() -> settledArrivals() > before);
        return call;
    }

    private long settledArrivals() {
        SlotPoolSnapshot pool = rpc.pool();
        return pool.inUse() + pool.waiting() + pool.rejected();
    }

    private Exchange arrive(MethodDescriptor<byte[], byte[]> method) {
        return arrive(method, CallOptions.DEFAULT, new Metadata());
    }

    private void assertPoolEmpties() {
        eventually(() -> rpc.pool().inUse() == 0 && rpc.pool().waiting() == 0);
    }

    @Test
    void longPollsShutNobodyOutUnderTheAdaptiveLimit() {
        MethodDescriptor<byte[], byte[]> cheap = Rpc.method("Cheap", MethodType.UNARY);
        rpc.settings.slots(slots -> slots.adaptiveLimit().maxWait(Duration.ofSeconds(1)));
        rpc.serve(cheap, Rpc.answering(() -> {}));
        rpc.start();

        List<Exchange> polls = Stream.generate(() -> rpc.call(HOLD, CallOptions.DEFAULT, new Metadata()))
                .limit(100)
                .toList();
        eventually(() -> rpc.pool().inUse() == 100);
        for (int i = 0; i < 50; i++) {
            assertThat(rpc.call(cheap, CallOptions.DEFAULT, new Metadata()).code())
                    .isEqualTo(Status.Code.OK);
        }

        release.countDown();
        assertThat(polls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(rpc.pool().rejected()).isZero();
        assertThat(rpc.pool().limitReason()).contains("refuses nothing");
    }

    @Test
    void aFullQueueRefusesAtOnceAndEveryArrivalRecordsItsDepth() {
        rpc.settings.slots(slots -> slots.limit(2).queueCapacity(2));
        rpc.start();

        List<Exchange> calls = Stream.generate(() -> arrive(HOLD)).limit(10).toList();

        assertThat(calls.subList(4, 10)).allSatisfy(call -> {
            assertThat(call.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
            assertThat(call.status().getDescription()).contains("queue-full");
            assertThat(call.sawHeaders()).isFalse();
            assertThat(call.trailers().keys()).doesNotContain("grpc-retry-pushback-ms");
        });
        release.countDown();
        assertThat(calls.subList(0, 4)).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(rpc.pool().depthBuckets())
                .startsWith(new Bucket(0, 1), new Bucket(1, 2), new Bucket(2, 3), new Bucket(3, 4), new Bucket(4, 10));
        assertThat(rpc.settledFigures(HOLD).rejected()).isEqualTo(6);
        assertThat(rpc.figures(HOLD).cpuMicrosPerCall().count()).isEqualTo(4);
        assertPoolEmpties();
    }

    @Test
    void theQueuesByteLimitCountsRequestsAtTheirDecompressedSize() {
        rpc.settings.slots(slots -> slots.queueBytes(2_500_000));
        rpc.start();
        arrive(HOLD);

        for (int i = 0; i < 5; i++) {
            new Exchange(rpc.channel, HOLD, CallOptions.DEFAULT.withCompression("gzip"), new Metadata())
                    .send(new byte[1_000_000])
                    .halfClose();
        }

        eventually(() -> settledArrivals() == 6);
        assertThat(rpc.pool().waiting()).isEqualTo(2);
    }

    @Test
    void underLastingOverloadACallIsShedBeforeItsRequestIsReadWhileACriticalOneIsServed() throws InterruptedException {
        var critical = Rpc.method("Critical", MethodType.UNARY);
        FakeClocks clocks = new FakeClocks();
        BlockingQueue<ServerCall<byte[], byte[]>> running = new LinkedBlockingQueue<>();
        rpc.resources = new DefaultRpcResources(
                Settings.builder()
                        .slots(slots -> slots.limit(1).queueCapacity(8).maxWait(Duration.ofMinutes(1)))
                        .method(critical.getFullMethodName(), method -> method.priority(Priority.CRITICAL))
                        .build(),
                clocks);
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(running::add))
                .serve(critical, Rpc.answering(() -> {}))
                .start();
        Exchange beforeOverload = openWithNoRequest();
        eventually(() -> rpc.figures(Rpc.UNARY).inFlight() == 1);

        // In each second two calls come, and one is served.
        for (int second = 0; rpc.pool().rejectedByReason().get(RefusalReason.OVERLOAD) == 0; second++) {
            assertThat(second).as("seconds until overload is noticed").isLessThan(30);
            offer(Rpc.UNARY, 2);
            Rpc.answer(running.take());
            eventually(() -> !running.isEmpty());
            clocks.pass(Duration.ofSeconds(1));
        }
        offer(Rpc.UNARY, 10);

        assertThat(openWithNoRequest().status().getDescription()).contains(": overload (");
        Exchange urgent = offer(critical, 1).get(0);
        Rpc.answer(running.take());
        assertThat(urgent.code()).isEqualTo(Status.Code.OK);
        assertThat(beforeOverload.isClosed()).isFalse();
        rpc.channel.shutdownNow();
        assertPoolEmpties();
    }

    private Exchange openWithNoRequest() {
        Exchange call = rpc.open(Rpc.UNARY);
        rpc.roundTrip(); // A unary call does not flush its own headers.
        return call;
    }

    /** Starts calls, and returns once the pool has counted them, whatever else it is doing. */
    @CanIgnoreReturnValue
    private List<Exchange> offer(MethodDescriptor<byte[], byte[]> method, int count) {
        long before = rpc.pool().arrivals();
        List<Exchange> calls =
                Stream.generate(() -> rpc.call(method)).limit(count).toList();
        eventually(() -> rpc.pool().arrivals() == before + count);
        return calls;
    }

    @Test
    void depthIsRecordedWithNoLimit() {
        rpc.settings.slots(SlotOptions::unlimited);
        rpc.start();

        Stream.generate(() -> arrive(HOLD))
                .limit(3)
                .forEach(call -> assertThat(call.isClosed()).isFalse());

        eventually(() -> rpc.pool().depth().count() == 3);
        assertThat(rpc.pool().depthBuckets()).startsWith(new Bucket(0, 1), new Bucket(1, 2), new Bucket(2, 3));
    }

    @Test
    void aCancelledCallKeepsItsSlotUntilItsHandlerReturns() {
        AtomicReference<Context> blocked = new AtomicReference<>();
        var block = Rpc.method("Block", MethodType.UNARY);
        rpc.serve(block, Rpc.answering(() -> {
                    blocked.set(Context.current());
                    Work.waitFor(release);
                }))
                .serve(Rpc.UNARY, Rpc.answering(handled::incrementAndGet))
                .start();
        Exchange first = arrive(block);
        eventually(() -> blocked.get() != null);
        first.cancel();
        eventually(() -> blocked.get().isCancelled());

        Exchange second = arrive(Rpc.UNARY);

        assertThat(rpc.pool().waiting()).isOne();
        assertThat(handled).hasValue(0);
        release.countDown();
        assertThat(second.code()).isEqualTo(Status.Code.OK);
    }

    static Stream<Object[]> throwingCallbacks() {
        return Stream.of(Rpc.UNARY, Rpc.DOWNLOAD, Rpc.UPLOAD, Rpc.CHAT)
                .flatMap(method -> Stream.of("start", "message", "halfClose", "ready", "complete", "cancel")
                        .flatMap(callback -> Stream.of(
                                new Object[] {method.getType(), callback, false},
                                new Object[] {method.getType(), callback, true})));
    }

    @ParameterizedTest(name = "{0} throws in {1}, waited: {2}")
    @MethodSource("throwingCallbacks")
    void aThrowInAnyCallbackReturnsTheSlotExactlyOnce(MethodType type, String failing, boolean waits) {
        var method = Rpc.ofType(type);
        CountDownLatch reachedHandler = new CountDownLatch(1);
        Consumer<String> step = name -> {
            if (name.equals(failing)) {
                throw Status.DATA_LOSS.asRuntimeException();
            }
        };
        rpc.serve(method, (call, headers) -> {
                    step.accept("start");
                    call.request(2);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] message) {
                            step.accept("message");
                        }

                        @Override
                        public void onHalfClose() {
                            step.accept("halfClose");
                            reachedHandler.countDown();
                            if (failing.equals("complete")) {
                                Rpc.answer(call);
                            }
                        }

                        @Override
                        public void onReady() {
                            step.accept("ready");
                        }

                        @Override
                        public void onComplete() {
                            step.accept("complete");
                        }

                        @Override
                        public void onCancel() {
                            step.accept("cancel");
                        }
                    };
                })
                .start();
        if (waits) {
            arrive(HOLD);
        }

        Exchange call = rpc.call(method);
        eventually(() -> !waits || call.isClosed() || rpc.pool().waiting() == 1);
        release.countDown();
        if (failing.equals("cancel")) {
            Work.waitFor(reachedHandler);
            call.cancel();
        }

        assertThat(call.code())
                .isEqualTo(
                        switch (failing) {
                            case "start" -> Status.Code.DATA_LOSS;
                            case "complete" -> Status.Code.OK;
                            case "cancel" -> Status.Code.CANCELLED;
                            default -> Status.Code.UNKNOWN;
                        });
        assertThat(rpc.settledFigures(method).calls()).isOne();
        assertPoolEmpties();
        assertThat(rpc.call(HOLD).code()).isEqualTo(Status.Code.OK);
        assertPoolEmpties();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallWhoseLastCallbackTheExecutorRejectsStillReturnsItsSlotAndEnds(boolean cancelled) {
        AtomicBoolean full = new AtomicBoolean();
        CountDownLatch handlerThreadIsFree = new CountDownLatch(1);
        CompletableFuture<ServerCall<byte[], byte[]>> served = new CompletableFuture<>();
        rpc.serverSetup = server -> server.executor(task -> {
            if (full.get()) {
                throw new RejectedExecutionException("the app's pool is full");
            }
            new Thread(() -> {
                        task.run();
                        if (served.isDone()) {
                            handlerThreadIsFree.countDown();
                        }
                    })
                    .start();
        });
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(served::complete)).start();
        Exchange call = rpc.call(Rpc.UNARY);
        Work.waitFor(handlerThreadIsFree);
        full.set(true);

        if (cancelled) {
            call.cancel();
        } else {
            Rpc.answer(served.join());
        }

        assertPoolEmpties();
        assertThat(rpc.settledFigures(Rpc.UNARY).calls()).isOne();
    }

    @Test
    void anAsyncHandlerKeepsItsSlotUntilTheCallIsCancelled() {
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> handled.incrementAndGet()))
                .start();
        Exchange neverAnswered = arrive(Rpc.UNARY);
        eventually(() -> handled.get() == 1);
        release.countDown();
        Exchange next = arrive(HOLD);
        assertThat(Engine.of(rpc.resources).pools().server().isBackedUp()).isTrue();
        assertThat(rpc.pool().waiting()).isOne();

        neverAnswered.cancel();

        assertThat(next.code()).isEqualTo(Status.Code.OK);
        assertPoolEmpties();
    }

    @ParameterizedTest
    @EnumSource(value = MethodType.class, names = "UNKNOWN", mode = EnumSource.Mode.EXCLUDE)
    @Tag("matrix")
    void aWaiterThatIsCancelledOrPastItsDeadlineNeverRunsItsHandler(MethodType type) {
        var method = Rpc.ofType(type);
        ServerCallHandler<byte[], byte[]> handler = Rpc.answering(handled::incrementAndGet);
        rpc.serve(method, (call, headers) -> {
                    handled.addAndGet(type.clientSendsOneMessage() ? 0 : 1);
                    return handler.startCall(call, headers);
                })
                .start();
        Exchange holder = arrive(HOLD);

        arrive(method).cancel();
        rpc.settledFigures(method);
        assertThat(rpc.figures(method).waitMicros().count()).isOne();
        Exchange late = rpc.call(method, CallOptions.DEFAULT.withDeadlineAfter(2, TimeUnit.SECONDS), new Metadata());
        eventually(() -> rpc.pool().arrivals() == 3);

        assertThat(late.code()).isIn(Status.Code.DEADLINE_EXCEEDED, Status.Code.RESOURCE_EXHAUSTED);
        rpc.settledFigures(method);
        assertThat(rpc.pool().waiting()).isZero();
        release.countDown();
        assertThat(holder.code()).isEqualTo(Status.Code.OK);
        assertPoolEmpties();
        assertThat(handled).hasValue(0);
    }

    @Test
    void aWaiterThatAnInterceptorClosesRecordsItsWait() {
        List<ServerCall<?, ?>> calls = new CopyOnWriteArrayList<>();
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                calls.add(call);
                return next.startCall(call, headers);
            }
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(handled::incrementAndGet)).start();
        arrive(HOLD);
        Exchange waiter = arrive(Rpc.UNARY);

        calls.get(1).close(Status.ABORTED, new Metadata());

        assertThat(waiter.code()).isEqualTo(Status.Code.ABORTED);
        rpc.settledFigures(Rpc.UNARY);
        assertThat(rpc.figures(Rpc.UNARY).waitMicros().count()).isOne();
        assertThat(rpc.pool().waiting()).isZero();
    }

    @Test
    void grantsRacingCancelsAndTimeoutsLoseNoSlot() {
        rpc.settings.slots(slots -> slots.limit(2).maxWait(Duration.ofMillis(2)));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}))
                .serve(Rpc.CHAT, Rpc.answering(() -> {}))
                .start();
        Random random = new Random(1);

        for (int round = 0; round < 100; round++) {
            List<Exchange> calls = Stream.generate(() -> rpc.call(random.nextBoolean() ? Rpc.UNARY : Rpc.CHAT))
                    .limit(30)
                    .toList();
            calls.stream().filter(call -> random.nextInt(3) == 0).forEach(Exchange::cancel);
            assertThat(calls)
                    .extracting(Exchange::code)
                    .isSubsetOf(Status.Code.OK, Status.Code.CANCELLED, Status.Code.RESOURCE_EXHAUSTED);
        }

        rpc.settledFigures(Rpc.UNARY);
        rpc.settledFigures(Rpc.CHAT);
        assertPoolEmpties();
    }

    @Test
    void noMoreHandlersRunThanTheLimit() {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        rpc.settings.slots(slots -> slots.limit(10));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                    Work.waitFor(release);
                    inside.decrementAndGet();
                }))
                .start();
        CountDownLatch go = new CountDownLatch(1);
        List<CompletableFuture<Status.Code>> results = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            Work.waitFor(go);
                            return rpc.call(Rpc.UNARY).code();
                        },
                        task -> new Thread(task).start()))
                .limit(64)
                .toList();

        go.countDown();
        eventually(() -> rpc.pool().arrivals() == 64 && inside.get() == 10);
        release.countDown();

        assertThat(results)
                .extracting(CompletableFuture::join)
                .isSubsetOf(Status.Code.OK, Status.Code.RESOURCE_EXHAUSTED);
        assertThat(most).hasValue(10);
    }

    @Test
    void healthIsServedWhileSlotsAndQueueAreFull() {
        rpc.settings.slots(slots -> slots.queueCapacity(1));
        rpc.serverSetup = server -> server.addService(new HealthStatusManager().getHealthService());
        rpc.start();
        arrive(HOLD);
        arrive(HOLD);

        var health = HealthGrpc.newBlockingStub(rpc.channel).check(HealthCheckRequest.getDefaultInstance());

        assertThat(health.getStatus()).isEqualTo(HealthCheckResponse.ServingStatus.SERVING);
        assertThat(rpc.pool().arrivals()).isEqualTo(2);
    }

    @Test
    void idleStreamsAndCallsWithNoRequestHoldNoSlot() {
        rpc.settings.slots(slots -> slots.limit(2));
        Stream.of(Rpc.DOWNLOAD, Rpc.UPLOAD, Rpc.CHAT)
                .forEach(method -> rpc.serve(method, Rpc.afterHalfClose(call -> {})));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();
        List<Exchange> idle = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            idle.addAll(List.of(rpc.call(Rpc.DOWNLOAD), rpc.open(Rpc.UPLOAD), rpc.open(Rpc.CHAT), rpc.open(Rpc.UNARY)));
        }
        eventually(() -> rpc.pool().arrivals() == 9);
        assertPoolEmpties();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        assertThat(idle).noneMatch(Exchange::isClosed);
    }

    @Test
    void anAdmittedStreamCountsWhileBusyButNeverWaits() {
        CountDownLatch finishMessage = new CountDownLatch(1);
        rpc.serve(Rpc.CHAT, Rpc.answering(() -> Work.waitFor(finishMessage))).start();
        Exchange stream = rpc.open(Rpc.CHAT).reading();
        eventually(() -> rpc.pool().arrivals() == 1);
        assertPoolEmpties();
        rpc.call(HOLD);
        eventually(() -> rpc.figures(HOLD).waitMicros().count() == 1);

        stream.halfClose();

        eventually(() -> rpc.pool().inUse() == 2);
        finishMessage.countDown();
        assertThat(stream.code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void waitersAreServedByMethodHeaderAndResolverPriority() {
        List<String> order = new CopyOnWriteArrayList<>();
        Context.Key<String> principal = Context.key("principal");
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return Contexts.interceptCall(
                        Context.current().withValue(principal, headers.get(Rpc.key("x-priority"))),
                        call,
                        headers,
                        next);
            }
        });
        rpc.wiring = grpc -> grpc.withPriorityHeader("x-priority").withPriorityResolver((call, headers, configured) -> {
            if ("broken".equals(principal.get())) {
                throw new IllegalStateException("a bug in the app");
            }
            return "admin".equals(principal.get()) ? Priority.CRITICAL : configured;
        });
        rpc.settings.method("test.Service/Unary", method -> method.priority(Priority.HIGH));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> order.add(principal.get()))).start();
        arrive(HOLD);
        List<Exchange> calls = Stream.of("Normal", "nonsense", "admin", "broken")
                .map(value -> arrive(Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("x-priority", value)))
                .toList();

        release.countDown();

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(order).startsWith("admin").endsWith("Normal").hasSize(4);
    }

    @Test
    void aMethodsOwnLimitLeavesRoomForOthers() {
        rpc.settings.slots(SlotOptions::unlimited).method("test.Service/Hold", method -> method.limit(1));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();
        arrive(HOLD);
        Exchange capped = arrive(HOLD);

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        assertThat(rpc.pool().waiting()).isOne();
        assertThat(Engine.of(rpc.resources).pools().server().isBackedUp()).isFalse();
        release.countDown();
        assertThat(capped.code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void withoutEnforcementNothingWaitsAndTheFiguresShowWhatWouldHave() {
        rpc.settings.slots(slots -> slots.queueCapacity(1).enforce(false));
        rpc.start();

        List<Exchange> calls = Stream.generate(() -> arrive(HOLD)).limit(3).toList();

        eventually(() -> rpc.pool().wouldReject() == 1);
        assertThat(rpc.pool())
                .extracting(SlotPoolSnapshot::inUse, SlotPoolSnapshot::waiting, SlotPoolSnapshot::wouldWait)
                .map(n -> ((Number) n).intValue())
                .containsExactly(3, 0, 1);
        release.countDown();
        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
    }

    @Test
    void interceptorsSeeARefusalAndPushbackIsOptional() {
        List<Status.Code> observed = new CopyOnWriteArrayList<>();
        rpc.beforeAdmission = List.of(Rpc.beforeClose(status -> observed.add(status.getCode())));
        rpc.wiring = grpc -> grpc.withRetryPushback(true);
        rpc.settings.slots(slots -> slots.maxWait(Duration.ofMillis(200)));
        rpc.start();
        arrive(HOLD);

        Exchange timedOut = rpc.call(HOLD);

        assertThat(timedOut.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(Integer.parseInt(timedOut.trailers().get(Rpc.key("grpc-retry-pushback-ms"))))
                .isBetween(100, 300);
        assertThat(observed).containsExactly(Status.Code.RESOURCE_EXHAUSTED);
    }

    @Test
    void aCallBackIntoTheSameServerTimesOutRatherThanHanging() {
        rpc.settings.slots(slots -> slots.maxWait(Duration.ofMillis(100)));
        rpc.serve(
                        Rpc.UNARY,
                        Rpc.afterHalfClose(call -> call.close(rpc.call(HOLD).status(), new Metadata())))
                .start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertPoolEmpties();
    }

    @Test
    void closingTheResourcesTellsWaitersThatTheServerIsUnavailable() {
        rpc.start();
        Exchange running = arrive(HOLD);
        Exchange waiting = arrive(HOLD);

        rpc.resources.close();

        assertThat(waiting.code()).isEqualTo(Status.Code.UNAVAILABLE);
        release.countDown();
        assertThat(running.code()).isEqualTo(Status.Code.OK);
    }
}
