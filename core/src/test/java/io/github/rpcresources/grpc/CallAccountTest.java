package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.JvmClocks;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers {@link BilledMarshaller} and {@code Nanos}. */
class CallAccountTest {
    private static final MethodDescriptor<byte[], byte[]> SLEEP = Rpc.method("Sleep", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final FakeClocks fakeClocks = new FakeClocks();
    private volatile byte[] kept;

    private static void spin50() {
        Work.spin(ofMillis(50));
    }

    /** Waits until the method's calls have ended and it has been billed this much, to the microsecond. */
    private void assertBilled(MethodDescriptor<?, ?> method, double seconds) {
        eventually(() -> assertThat(rpc.settledFigures(method).cpuSeconds()).isCloseTo(seconds, within(1e-6)));
    }

    @Test
    void spinningIsBilledAndSleepingIsNot() {
        rpc.useDefaultsOn(fakeClocks);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> fakeClocks.work(ofMillis(50))))
                .serve(SLEEP, Rpc.answering(() -> fakeClocks.pass(ofMillis(50))))
                .start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        assertBilled(Rpc.UNARY, 0.05);
        assertThat(rpc.call(SLEEP).code()).isEqualTo(Status.Code.OK);
        assertBilled(SLEEP, 0);

        assertThat(rpc.figures(Rpc.UNARY).cpuMicrosPerCall().p50()).isCloseTo(50_000, withinPercentage(2));
        assertThat(rpc.resources.snapshot().methods())
                .extracting(MethodSnapshot::name)
                .containsExactly("test.Service/Unary", "test.Service/Sleep");
    }

    @Test
    void onRealClocksACallIsBilledItsSpinningAndNoMoreThanItsThreadUsed() throws Exception {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        Callable<Long> cpuNanos = ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime;
        rpc.serverSetup = server -> server.executor(thread);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    spin50();
                    Work.sleep(ofMillis(200));
                }))
                .start();
        try {
            assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
            rpc.roundTrip();
            long usedBefore = thread.submit(cpuNanos).get();
            double billedBefore = rpc.settledFigures(Rpc.UNARY).cpuSeconds();

            assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
            rpc.roundTrip();

            double billed = rpc.settledFigures(Rpc.UNARY).cpuSeconds() - billedBefore;
            assertThat(billed).isBetween(0.05, (thread.submit(cpuNanos).get() - usedBefore) / 1e9 + 0.001);
        } finally {
            rpc.close();
            thread.shutdown();
        }
    }

    @ParameterizedTest
    @EnumSource(value = MethodType.class, names = "UNKNOWN", mode = EnumSource.Mode.EXCLUDE)
    void everyCallTypeIsBilledForCpuAndAllocation(MethodType type) {
        var method = Rpc.ofType(type);
        rpc.serve(method, Rpc.answering(() -> {
                    spin50();
                    kept = new byte[50_000_000];
                }))
                .start();

        assertThat(rpc.call(method).code()).isEqualTo(Status.Code.OK);

        MethodSnapshot figures = rpc.settledFigures(method);
        assertThat(figures.cpuSeconds()).isGreaterThanOrEqualTo(0.05);
        assertThat(figures.allocatedBytes()).isBetween((long) kept.length, 70_000_000L);
        assertThat(figures.calls()).isOne();
        assertThat(figures.messages()).isEqualTo(2);
    }

    @Test
    void parsingInnerInterceptorsAndSerialisingOnAnotherThreadAreAllBilled() {
        rpc.useDefaultsOn(fakeClocks);
        Marshaller<byte[]> costly = new Marshaller<>() {
            @Override
            public InputStream stream(byte[] value) {
                fakeClocks.work(ofMillis(10));
                return Rpc.BYTES.stream(value);
            }

            @Override
            public byte[] parse(InputStream stream) {
                fakeClocks.work(ofMillis(20));
                return Rpc.BYTES.parse(stream);
            }
        };
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                fakeClocks.work(ofMillis(40));
                return next.startCall(call, headers);
            }
        });
        rpc.serve(
                        Rpc.UNARY.toBuilder(costly, costly).build(),
                        Rpc.afterHalfClose(call -> new Thread(() -> Rpc.answer(call)).start()))
                .start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        assertBilled(Rpc.UNARY, 0.07);
    }

    /** An interceptor outside ours that wraps the call keeps a drain from being billed as a whole. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theParsingOfRequestsThatWereReadAheadIsBilled(boolean wrappedOutside) {
        Marshaller<byte[]> costly = new Marshaller<>() {
            @Override
            public InputStream stream(byte[] value) {
                return Rpc.BYTES.stream(value);
            }

            @Override
            public byte[] parse(InputStream stream) {
                Work.spin(ofMillis(10));
                return Rpc.BYTES.parse(stream);
            }
        };
        CompletableFuture<ServerCall<?, ?>> served = new CompletableFuture<>();
        rpc.settings.batching(batching -> batching.enabled(true));
        rpc.afterWiring = server -> {
            if (wrappedOutside) {
                server.intercept(Rpc.beforeEachResponse(() -> {}));
            }
        };
        rpc.serve(Rpc.UPLOAD.toBuilder(costly, Rpc.BYTES).build(), (call, headers) -> {
                    served.complete(call);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onHalfClose() {
                            Rpc.answer(call);
                        }
                    };
                })
                .start();
        Exchange upload = rpc.open(Rpc.UPLOAD).reading();
        Rpc.upTo(10).forEach(i -> upload.send(Rpc.numbered(i)));
        served.join();
        eventually(() -> rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() == 10);

        served.join().request(10);

        assertThat(upload.halfClose().code()).isEqualTo(Status.Code.OK);
        eventually(() -> rpc.figures(Rpc.UPLOAD).cpuSeconds() >= 0.095);
    }

    @Test
    void aCallThatFailsAuthenticationIsLeftOutOfTheCostPerCall() {
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                call.close(Status.UNAUTHENTICATED, new Metadata());
                return new ServerCall.Listener<>() {};
            }
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.UNAUTHENTICATED);
        assertThat(rpc.settledFigures(Rpc.UNARY).calls()).isOne();
        assertThat(rpc.figures(Rpc.UNARY).cpuMicrosPerCall().count()).isZero();
    }

    enum Fault {
        READS_MINUS_ONE,
        THROWS,
        SWITCHED_OFF_IN_MID_CALL
    }

    private static ThreadMXBean throwingBean() {
        return (ThreadMXBean)
                Proxy.newProxyInstance(null, new Class<?>[] {ThreadMXBean.class}, (bean, method, arguments) -> {
                    throw new UnsupportedOperationException("no CPU clock");
                });
    }

    @ParameterizedTest
    @EnumSource
    void aBrokenClockFailsNoCallAndWarnsOnce(Fault fault) {
        AtomicBoolean broken = new AtomicBoolean(fault == Fault.READS_MINUS_ONE);
        ThreadMXBean threads = fault == Fault.THROWS ? throwingBean() : ManagementFactory.getThreadMXBean();
        Clocks clocks = new JvmClocks(Path.of("/"), threads) {
            @Override
            public long threadCpuNanos() {
                return broken.get() ? -1 : super.threadCpuNanos();
            }
        };
        rpc.useDefaultsOn(clocks);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    broken.set(fault != Fault.THROWS);
                    Work.spin(ofMillis(2));
                }))
                .start();

        try (var warnings = new CapturedWarnings("io.github.rpcresources")) {
            for (int i = 0; i < 5; i++) {
                assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
            }

            assertThat(rpc.settledFigures(Rpc.UNARY).unmeasuredCalls()).isEqualTo(5);
            assertThat(rpc.figures(Rpc.UNARY).cpuMicrosPerCall().count()).isZero();
            assertThat(warnings.messages()).singleElement().asString().contains("CPU clock");
        }
    }

    @Test
    void withTheLedgerOffCallsAreCountedAndCpuIsUnknown() {
        rpc.settings.cpu(cpu -> cpu.enabled(false));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        assertThat(rpc.settledFigures(Rpc.UNARY))
                .extracting(MethodSnapshot::calls, MethodSnapshot::unmeasuredCalls, MethodSnapshot::cpuSeconds)
                .containsExactly(1L, 1L, null);
    }

    @Test
    void aLongCallbackShowsItsCostWhileItRuns() {
        CountDownLatch finish = new CountDownLatch(1);
        rpc.settings.cpu(cpu -> cpu.callerHeader("X-Tenant"));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    spin50();
                    Work.waitFor(finish);
                }))
                .start();
        Exchange call = rpc.call(Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("x-tenant", "acme"));

        eventually(() -> rpc.resources.snapshot().cpu().runningCalls().stream()
                .anyMatch(running -> running.cpuSeconds() >= 0.05));

        assertThat(rpc.figures(Rpc.UNARY).cpuSeconds()).isGreaterThanOrEqualTo(0.05);
        assertThat(rpc.resources.snapshot().cpu().runningCalls())
                .singleElement()
                .extracting(CpuSnapshot.RunningCall::method, CpuSnapshot.RunningCall::caller)
                .containsExactly("test.Service/Unary", "acme");
        finish.countDown();
        assertThat(call.code()).isEqualTo(Status.Code.OK);
        double total = rpc.settledFigures(Rpc.UNARY).cpuSeconds();
        assertThat(rpc.resources.snapshot().cpu().runningCalls()).isEmpty();
        assertThat(rpc.resources.snapshot().cpu().callers())
                .extracting(CpuSnapshot.Caller::name, CpuSnapshot.Caller::calls, CpuSnapshot.Caller::cpuSeconds)
                .containsExactly(tuple("acme", 1L, total));
    }

    @Test
    void workInATaskGroupShowsUnderBothAndCountsOnce() {
        rpc.settings.executor(executor -> executor.group("helpers", group -> {}));
        rpc.serve(
                        Rpc.UNARY,
                        Rpc.afterHalfClose(call -> rpc.resources
                                .executor()
                                .group("helpers")
                                .execute(() -> {
                                    spin50();
                                    Rpc.answer(call);
                                })))
                .start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        eventually(() -> rpc.resources.snapshot().executor().groups().get(0).completed() == 1);

        double methodSeconds = rpc.settledFigures(Rpc.UNARY).cpuSeconds();
        ResourcesSnapshot all = rpc.resources.snapshot();
        assertThat(methodSeconds).isGreaterThanOrEqualTo(0.05);
        assertThat(all.executor().groups().get(0).cpuSeconds()).isGreaterThanOrEqualTo(0.05);
        assertThat(all.cpu().methodSeconds()).isEqualTo(methodSeconds);
        assertThat(all.cpu().taskSeconds()).isZero();
    }

    @Test
    void aHandlerOnTheEventLoopIsNotBilledToTheTransportToo() {
        rpc.useDefaultsOn(fakeClocks);
        AtomicReference<Duration> transportCost = new AtomicReference<>(Duration.ZERO);
        rpc.serverSetup = server -> server.directExecutor().addStreamTracerFactory(new ServerStreamTracer.Factory() {
            @Override
            public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                fakeClocks.work(transportCost.get());
                return new ServerStreamTracer() {};
            }
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> fakeClocks.work(ofMillis(400))))
                .start();
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        // The first call has shown which thread is the event loop.
        transportCost.set(ofMillis(7));
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        assertBilled(Rpc.UNARY, 0.8);
        assertThat(rpc.resources.snapshot().cpu().transportSeconds()).isCloseTo(0.007, within(1e-6));
    }
}
