package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.cpu.internal.JvmClocks;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BillingTest {
    private static final MethodDescriptor<byte[], byte[]> SLEEP = Rpc.method("Sleep", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private volatile byte[] kept;

    private static void spin50() {
        Work.spin(ofMillis(50));
    }

    /** Returns the CPU of one call, made after another has loaded the classes. */
    private double millisOfAWarmCall(MethodDescriptor<byte[], byte[]> method) {
        assertThat(rpc.call(method).code()).isEqualTo(Status.Code.OK);
        double before = rpc.settledFigures(method).cpuSeconds();
        assertThat(rpc.call(method).code()).isEqualTo(Status.Code.OK);
        return (rpc.settledFigures(method).cpuSeconds() - before) * 1000;
    }

    @Test
    void spinningIsBilledAndSleepingIsNot() {
        rpc.serve(Rpc.UNARY, Rpc.answering(BillingTest::spin50))
                .serve(SLEEP, Rpc.answering(() -> Work.sleep(ofMillis(50))))
                .start();

        assertThat(millisOfAWarmCall(Rpc.UNARY)).isBetween(50.0, 65.0);
        assertThat(millisOfAWarmCall(SLEEP)).isLessThan(15);
        assertThat(rpc.figures(Rpc.UNARY).cpuMicrosPerCall().p50()).isBetween(49_000.0, 66_000.0);
        assertThat(rpc.resources.snapshot().methods())
                .extracting(MethodSnapshot::name)
                .containsExactly("test.Service/Unary", "test.Service/Sleep");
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
        Marshaller<byte[]> costly = new Marshaller<>() {
            @Override
            public InputStream stream(byte[] value) {
                spin50();
                return Rpc.BYTES.stream(value);
            }

            @Override
            public byte[] parse(InputStream stream) {
                spin50();
                return Rpc.BYTES.parse(stream);
            }
        };
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                spin50();
                return next.startCall(call, headers);
            }
        });
        rpc.serve(
                        Rpc.UNARY.toBuilder(costly, costly).build(),
                        Rpc.afterHalfClose(call -> new Thread(() -> Rpc.answer(call)).start()))
                .start();

        assertThat(millisOfAWarmCall(Rpc.UNARY)).isBetween(150.0, 170.0);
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

    @ParameterizedTest
    @EnumSource
    void aBrokenClockFailsNoCallAndWarnsOnce(Fault fault) {
        AtomicBoolean broken = new AtomicBoolean(fault != Fault.SWITCHED_OFF_IN_MID_CALL);
        Clocks clocks = new JvmClocks() {
            @Override
            public long threadCpuNanos() {
                if (fault == Fault.THROWS) {
                    throw new UnsupportedOperationException("no CPU clock");
                }
                return broken.get() ? -1 : super.threadCpuNanos();
            }
        };
        rpc.useDefaultsOn(clocks);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    broken.set(true);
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
        assertThat(rpc.resources.snapshot().cpu().callers()).containsExactly(new CpuSnapshot.Caller("acme", 1, total));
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
        rpc.serverSetup = ServerBuilder::directExecutor;
        AtomicReference<Duration> cost = new AtomicReference<>(Duration.ZERO);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> Work.spin(cost.get()))).start();
        millisOfAWarmCall(Rpc.UNARY);
        Work.sleep(ofMillis(300));
        double before = rpc.resources.snapshot().cpu().transportSeconds();
        cost.set(ofMillis(400));

        assertThat(millisOfAWarmCall(Rpc.UNARY)).isBetween(400.0, 420.0);
        assertThat(rpc.resources.snapshot().cpu().transportSeconds() - before).isLessThan(0.4);
    }
}
