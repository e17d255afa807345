package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.time.TimeKind;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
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
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Callers' caps on a real server. Also covers {@link Callers}, {@link CapRefusal}, {@link RefusalReason} and {@link CapRules}. */
class CapHoldTest {
    private static final Metadata.Key<String> PUSHBACK = Rpc.key("grpc-retry-pushback-ms");

    /** The first call uses this cap up for a quarter of an hour. */
    private static final double ONE_CALL = 0.001;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final AtomicInteger handled = new AtomicInteger();
    private final Queue<Integer> received = new ConcurrentLinkedQueue<>();

    enum Setup {
        PLAIN,
        PACED,
        BATCHED,
        PACED_AND_BATCHED,
        TAKES_NO_SLOT;

        void applyTo(RpcResources.Builder settings) {
            boolean paced = this == PACED || this == PACED_AND_BATCHED;
            settings.batching(batching -> batching.enabled(this == BATCHED || this == PACED_AND_BATCHED));
            if (paced) {
                settings.slots(slots -> slots.limit(1).paceStreams(true));
            } else if (this == TAKES_NO_SLOT) {
                settings.method(Rpc.SERVICE + "/*", method -> method.slot(SlotMode.NONE));
            }
        }
    }

    @BeforeEach
    void nameCallers() {
        rpc.settings.cpu(cpu -> cpu.callerHeader("x-tenant"));
    }

    private Exchange call(String caller, MethodDescriptor<byte[], byte[]> method) {
        return rpc.call(method, CallOptions.DEFAULT, Rpc.header("x-tenant", caller));
    }

    private Exchange open(MethodDescriptor<byte[], byte[]> method) {
        return new Exchange(rpc.channel, method, CallOptions.DEFAULT, Rpc.header("x-tenant", "acme")).reading();
    }

    private void serveUploads(int demand, Runnable each) {
        rpc.serve(Rpc.UPLOAD, (call, headers) -> {
            call.request(demand);
            return new ServerCall.Listener<byte[]>() {
                @Override
                public void onMessage(byte[] message) {
                    each.run();
                    received.add(Rpc.numberOf(message));
                    if (demand == 1) {
                        call.request(1);
                    }
                }

                @Override
                public void onHalfClose() {
                    Rpc.answer(call);
                }
            };
        });
    }

    private List<String> findings() {
        return rpc.resources.snapshot().advice().stream().map(Advice::finding).toList();
    }

    @ParameterizedTest
    @EnumSource
    void aCallPastTheCapIsRefusedBeforeItsHandlerWithTheReasonAndATime(Setup setup) {
        setup.applyTo(rpc.settings);
        rpc.settings.caller("acme", caller -> caller.callsPerSecond(ONE_CALL));
        List<MethodDescriptor<byte[], byte[]>> methods = List.of(Rpc.UNARY, Rpc.DOWNLOAD, Rpc.UPLOAD, Rpc.CHAT);
        methods.forEach(method -> rpc.serve(method, (call, headers) -> {
            handled.incrementAndGet();
            return Rpc.answering(() -> {}).startCall(call, headers);
        }));
        rpc.start();
        assertThat(call("acme", Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        for (MethodDescriptor<byte[], byte[]> method : methods) {
            Exchange refused = call("acme", method);
            assertThat(refused.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
            assertThat(refused.status().getDescription())
                    .matches("The caller is over its calls-per-second. Retry in 9\\d{5} ms \\(test.Service/\\w+\\)");
            assertThat(Long.parseLong(refused.trailers().get(PUSHBACK))).isBetween(900_000L, 1_500_000L);
            assertThat(rpc.settledFigures(method).rejectedByReason())
                    .isEqualTo(Map.of(RefusalReason.CALLS_PER_SECOND, 1L));
            assertThat(rpc.figures(method).failed()).isZero();
        }

        assertThat(handled).hasValue(1);
        assertThat(call("bob", Rpc.UPLOAD).code()).isEqualTo(Status.Code.OK);
        assertThat(rpc.pool().rejected()).isZero();
        eventually(() -> rpc.pool().inUse() == 0);
        assertThat(findings()).anyMatch(finding -> finding.contains("4 calls were refused for its calls-per-second"));
        assertThat(rpc.resources.snapshot().cpu().callers())
                .filteredOn(caller -> caller.name().equals("acme"))
                .singleElement()
                .matches(caller -> caller.rejectedLastMinute() == 4 && caller.callsPerSecond() > 0)
                .matches(caller -> caller.callsPerSecondLimit() == ONE_CALL && caller.cpuLimit() == null);
    }

    @Test
    void cpuIsChargedAsMeasuredAndRefusalsAddNoDebt() {
        rpc.settings.caller("acme", caller -> caller.cpuLimit(CpuLimit.cores(0.001)));
        rpc.beforeAdmission = List.of(Rpc.beforeClose(status -> Work.spin(Duration.ofMillis(5))));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> Work.spin(Duration.ofMillis(100))))
                .start();
        assertThat(call("acme", Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        rpc.settledFigures(Rpc.UNARY);

        List<Long> waits = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            String text = call("acme", Rpc.UNARY).status().getDescription();
            waits.add(Long.valueOf(text.replaceAll("The caller is over its cpu-limit. Retry in (\\d+) .*", "$1")));
            rpc.settledFigures(Rpc.UNARY);
        }

        assertThat(waits).isSortedAccordingTo(Comparator.reverseOrder()).allMatch(millis -> millis > 40_000);
    }

    @Test
    void callsThatFailAuthenticationRunUpNobodysDebt() {
        rpc.settings.caller("acme", caller -> caller.cpuLimit(CpuLimit.cores(0.001)));
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                if (handled.getAndIncrement() > 0) {
                    return next.startCall(call, headers);
                }
                Work.spin(Duration.ofMillis(50));
                call.close(Status.UNAUTHENTICATED, new Metadata());
                return new ServerCall.Listener<>() {};
            }
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();
        assertThat(call("acme", Rpc.UNARY).code()).isEqualTo(Status.Code.UNAUTHENTICATED);
        rpc.settledFigures(Rpc.UNARY);

        assertThat(call("acme", Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void aClientIsNotToldToWaitPastItsDeadline() {
        rpc.settings.caller("acme", caller -> caller.callsPerSecond(ONE_CALL));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();
        call("acme", Rpc.UNARY).code();

        Exchange refused = rpc.call(
                Rpc.UNARY, CallOptions.DEFAULT.withDeadlineAfter(60, TimeUnit.SECONDS), Rpc.header("x-tenant", "acme"));

        assertThat(refused.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(refused.trailers().get(PUSHBACK)).isNull();
    }

    @Test
    void healthChecksAreUnderNoCap() {
        rpc.settings.caller("other", caller -> caller.callsPerSecond(ONE_CALL));
        rpc.serverSetup = server -> server.addService(new HealthStatusManager().getHealthService());
        rpc.start();

        for (int i = 0; i < 3; i++) {
            assertThat(HealthGrpc.newBlockingStub(rpc.channel)
                            .check(HealthCheckRequest.getDefaultInstance())
                            .getStatus())
                    .isEqualTo(HealthCheckResponse.ServingStatus.SERVING);
        }
    }

    @Test
    void aDryRunRefusesAndHoldsNothingAndSaysWhatItWouldHave() {
        rpc.settings.caller("acme", caller -> caller.callsPerSecond(ONE_CALL)).slots(slots -> slots.enforce(false));
        serveUploads(1, () -> {});
        rpc.start();

        assertThat(call("acme", Rpc.UPLOAD).code()).isEqualTo(Status.Code.OK);
        assertThat(call("acme", Rpc.UPLOAD).code()).isEqualTo(Status.Code.OK);

        assertThat(findings())
                .anyMatch(finding -> finding.contains("about 3 of its calls and messages were past its cap"));
    }

    static Stream<Arguments> setupsAndDemands() {
        return Stream.of(Setup.values())
                .flatMap(setup -> Stream.of(1, Integer.MAX_VALUE).map(demand -> Arguments.of(setup, demand)));
    }

    @ParameterizedTest
    @MethodSource("setupsAndDemands")
    void messagesPastTheCapWaitAndAllArriveInOrder(Setup setup, int demand) {
        setup.applyTo(rpc.settings);
        rpc.settings.caller("acme", caller -> caller.callsPerSecond(1000));
        serveUploads(demand, () -> {});
        rpc.start();
        long start = System.nanoTime();

        Exchange upload = open(Rpc.UPLOAD);
        Rpc.upTo(1200).forEach(number -> upload.send(Rpc.numbered(number)));

        assertThat(upload.halfClose().code()).isEqualTo(Status.Code.OK);
        assertThat(List.copyOf(received)).isEqualTo(Rpc.upTo(1200));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @ParameterizedTest
    @EnumSource
    void aHeldStreamKeepsNoSlotPushesBackAndGoesOnWhenItsCapIsLifted(Setup setup) {
        setup.applyTo(rpc.settings);
        rpc.resources = rpc.settings.build();
        Configuration configuration = Spi.of(rpc.resources).configuration();
        Settings uncapped = configuration.settings();
        configuration.change(uncapped.toBuilder()
                .caller("acme", caller -> caller.cpuLimit(CpuLimit.cores(0.0001)))
                .build());
        serveUploads(Integer.MAX_VALUE, () -> Work.spin(Duration.ofMillis(received.size() < 20 ? 15 : 0)));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        Exchange upload = open(Rpc.UPLOAD);
        Rpc.upTo(300).forEach(number -> upload.send(Rpc.numbered(number, 16 << 10)));
        upload.halfClose();
        eventually(() ->
                rpc.resources.snapshot().cpu().runningCalls().stream().anyMatch(call -> call.state() == TimeKind.CAP));

        assertThat(call("bob", Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        assertThat(received).hasSizeLessThan(20);
        assertThat(rpc.figures(Rpc.UPLOAD).messages()).isLessThan(200);
        configuration.change(uncapped);
        assertThat(upload.code()).isEqualTo(Status.Code.OK);
        assertThat(List.copyOf(received)).isEqualTo(Rpc.upTo(300));
        assertThat(rpc.settledFigures(Rpc.UPLOAD).time()).containsKey(TimeKind.CAP);
    }

    @ParameterizedTest
    @EnumSource
    void aHeldStreamThatIsCancelledEndsAtOnce(Setup setup) {
        setup.applyTo(rpc.settings);
        rpc.settings.caller("acme", caller -> caller.callsPerSecond(ONE_CALL));
        serveUploads(1, () -> {});
        rpc.start();
        Exchange upload = open(Rpc.UPLOAD).send(Rpc.numbered(0));
        eventually(() ->
                findings().stream().anyMatch(finding -> finding.contains("1 messages of its streams had to wait")));

        upload.cancel();

        assertThat(rpc.settledFigures(Rpc.UPLOAD).failed()).isOne();
        assertThat(received).isEmpty();
        eventually(() -> rpc.pool().inUse() == 0);
    }
}
