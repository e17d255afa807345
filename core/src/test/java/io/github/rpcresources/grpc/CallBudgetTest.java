package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.CHAT;
import static io.github.rpcresources.testing.Rpc.DOWNLOAD;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.Cancellation;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Runaway;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Covers {@code Checkpoints}, {@code CallStoppedException}, {@code Budget}, {@link TrackedCall} and
 * {@link TrackedListener}.
 */
class CallBudgetTest {
    private static final Duration SHORT = Duration.ofMillis(300);
    private static final Duration LONG = Duration.ofMinutes(1);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Runaway runaway = new Runaway();

    private void set(Consumer<MethodOptions> options) {
        rpc.settings.method(Rpc.SERVICE + "/*", options);
    }

    private void assertStopped(Exchange call, Status.Code code, String why) {
        assertThat(call.code()).isEqualTo(code);
        assertThat(call.status().getDescription()).contains(why, Rpc.SERVICE);
        assertThat(call.trailers().get(Rpc.key("grpc-retry-pushback-ms"))).isEqualTo("-1");
    }

    private CpuSnapshot.RunningCall runningCall() {
        eventually(() -> !rpc.resources.snapshot().cpu().runningCalls().isEmpty());
        return rpc.resources.snapshot().cpu().runningCalls().get(0);
    }

    private Cancellation cancel(String id) {
        return Engine.of(rpc.resources)
                .calls()
                .running()
                .find(id)
                .map(ActiveCall::cancel)
                .orElse(Cancellation.NO_SUCH_CALL);
    }

    private void runInATask() {
        rpc.settings.executor(executor -> executor.group("jobs", group -> {}));
        rpc.serve(
                UNARY,
                Rpc.afterHalfClose(
                        call -> rpc.resources.executor().group("jobs").execute(runaway)));
    }

    @ParameterizedTest
    @CsvSource({
        "NETTY, UNARY, false",
        "SHADED, SERVER_STREAMING, true",
        "NETTY, BIDI_STREAMING, true",
        "IN_PROCESS, CLIENT_STREAMING, false"
    })
    void aCallPastItsCpuBudgetIsToldSoAndItsHandlerStops(Transport transport, MethodType type, boolean batching) {
        var method = Rpc.ofType(type);
        rpc.transport = transport;
        rpc.settings.slots(slots -> slots.limit(1));
        set(options -> options.maxCpu(Duration.ofMillis(50)).batching(batching));
        rpc.serve(method, Rpc.answering(runaway)).start();

        assertStopped(rpc.call(method), Status.Code.RESOURCE_EXHAUSTED, "max-cpu of 50ms");

        assertThat(runaway.stopMessage()).contains("max-cpu of 50ms");
        assertThat(rpc.settledFigures(method).stopped()).isEqualTo(1);
        assertThat(rpc.figures(method).cpuSeconds()).isGreaterThanOrEqualTo(0.05);
        assertThat(rpc.pool().inUse()).isZero();
    }

    @Test
    void workThatWasHandedOnCountsAgainstTheBudgetAndEndsAsCancelled() {
        set(options -> options.maxCpu(Duration.ofMillis(50)));
        runInATask();
        rpc.start();

        assertStopped(rpc.call(UNARY), Status.Code.RESOURCE_EXHAUSTED, "max-cpu");

        assertThat(runaway.stopMessage()).contains("max-cpu");
        eventually(() -> rpc.resources.snapshot().executor().groups().get(0).cancelled() == 1);
    }

    @Test
    void aResumableTaskStopsBetweenItsSteps() {
        set(options -> options.maxCpu(Duration.ofMillis(20)));
        rpc.settings.executor(executor -> executor.group("jobs", group -> {}));
        rpc.serve(UNARY, Rpc.afterHalfClose(call -> {
                    var unused = rpc.resources.executor().group("jobs").submitResumable(() -> false);
                }))
                .start();

        assertStopped(rpc.call(UNARY), Status.Code.RESOURCE_EXHAUSTED, "max-cpu");

        eventually(() -> rpc.resources.snapshot().executor().groups().get(0).cancelled() == 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void toTheAppATimeoutIsADeadlineAndThenACancel(boolean limited) {
        var seen = new CompletableFuture<Context>();
        var last = new CompletableFuture<String>();
        rpc.settings.slots(slots -> slots.enforce(true).limit(1));
        set(options -> options.timeout(SHORT).slot(limited ? SlotMode.AUTO : SlotMode.NONE));
        rpc.serve(CHAT, (call, headers) -> {
                    seen.complete(Context.current());
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onCancel() {
                            Rpc.answer(call);
                            last.complete("cancel " + call.isCancelled());
                        }

                        @Override
                        public void onComplete() {
                            last.complete("complete");
                        }
                    };
                })
                .start();

        Exchange call = rpc.open(CHAT).reading();

        assertStopped(call, Status.Code.DEADLINE_EXCEEDED, "timeout of 300ms");
        assertThat(last).succeedsWithin(LONG).isEqualTo("cancel true");
        assertThat(seen.join().getDeadline().timeRemaining(TimeUnit.MILLISECONDS))
                .isLessThan(300);
        assertThat(seen.join().isCancelled()).isTrue();
        assertThat(call.messages()).isEmpty();
    }

    @Test
    void aHandlerThatIsBlockedInAnOutgoingCallIsFreedAndItsClientHearsOfTheTimeout() {
        var outgoing = new CompletableFuture<Status.Code>();
        rpc.settings.method(UNARY.getFullMethodName(), options -> options.timeout(SHORT));
        rpc.serve(DOWNLOAD, Rpc.afterHalfClose(call -> {}));
        rpc.serve(UNARY, Rpc.afterHalfClose(call -> {
                    outgoing.complete(rpc.call(DOWNLOAD).code());
                    call.close(Status.INTERNAL, new Metadata());
                }))
                .start();

        assertStopped(rpc.call(UNARY), Status.Code.DEADLINE_EXCEEDED, "timeout");

        assertThat(outgoing).succeedsWithin(LONG).isIn(Status.Code.DEADLINE_EXCEEDED, Status.Code.CANCELLED);
    }

    @Test
    void aCallThatTimesOutInTheQueueNeverRuns() {
        var ran = new AtomicBoolean();
        var holder = Rpc.method("Holder", MethodType.UNARY);
        rpc.settings.slots(slots -> slots.limit(1).maxWait(LONG));
        rpc.settings.method(UNARY.getFullMethodName(), options -> options.timeout(SHORT));
        rpc.serve(holder, Rpc.afterHalfClose(call -> {}))
                .serve(UNARY, Rpc.answering(() -> ran.set(true)))
                .start();
        Exchange holding = rpc.call(holder);
        eventually(() -> rpc.pool().inUse() == 1);

        assertThat(rpc.call(UNARY).code()).isIn(Status.Code.DEADLINE_EXCEEDED, Status.Code.RESOURCE_EXHAUSTED);

        holding.cancel();
        rpc.settledFigures(UNARY);
        eventually(() -> rpc.pool().inUse() == 0 && rpc.pool().waiting() == 0);
        assertThat(ran).isFalse();
    }

    @Test
    void aCallWithinItsBudgetsIsServedAsUsual() {
        set(options -> options.timeout(LONG).maxCpu(LONG));
        rpc.serve(UNARY, Rpc.answering(Tasks::checkpoint)).start();

        assertThat(rpc.call(UNARY).code()).isEqualTo(Status.Code.OK);

        assertThat(rpc.settledFigures(UNARY).stopped()).isZero();
        assertThat(rpc.figures(UNARY).abandonedCpuSeconds()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onCancelCheckpointStopsAHandlerOrItsTaskAtTheClientsDeadline(boolean inTask) {
        set(options -> options.onCancel(OnCancel.CHECKPOINT));
        if (inTask) {
            runInATask();
        } else {
            rpc.serve(UNARY, Rpc.answering(runaway));
        }
        rpc.start();
        rpc.roundTrip();

        Exchange call = rpc.call(UNARY, CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.SECONDS), new Metadata());

        assertThat(call.code()).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
        assertThat(runaway.stopMessage()).contains("was cancelled, or ran past its deadline");
        assertThat(rpc.settledFigures(UNARY).stopped()).isZero();
    }

    @Test
    void noInterceptorAndNoLogHearsOfAHandlerThatObeys() {
        List<Throwable> caught = new CopyOnWriteArrayList<>();
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
                    @Override
                    public void onHalfClose() {
                        try {
                            super.onHalfClose();
                        } catch (RuntimeException e) {
                            caught.add(e);
                            throw e;
                        }
                    }
                };
            }
        });
        rpc.settings.slots(slots -> slots.limit(1).abandonAfter(Duration.ofHours(1)));
        set(options -> options.maxCpu(Duration.ofMillis(20)).slot(SlotMode.UNTIL_CLOSED));
        rpc.serve(UNARY, Rpc.answering(runaway)).start();

        try (var warnings = new CapturedWarnings("io")) {
            assertStopped(rpc.call(UNARY), Status.Code.RESOURCE_EXHAUSTED, "max-cpu");
            rpc.settledFigures(UNARY);
            assertThat(warnings.messages()).isEmpty();
        }
        assertThat(caught).isEmpty();
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @Test
    void onCancelContinueTellsTheClientAndLeavesTheWorkAlone() {
        set(options -> options.maxCpu(Duration.ofMillis(20)).onCancel(OnCancel.CONTINUE));
        rpc.serve(UNARY, Rpc.answering(runaway)).start();

        assertStopped(rpc.call(UNARY), Status.Code.RESOURCE_EXHAUSTED, "max-cpu");
        assertThat(cancel(runningCall().id())).isEqualTo(Cancellation.WORK_GOES_ON);

        runaway.assertGoesOn();
        assertThat(rpc.settledFigures(UNARY).abandonedCpuSeconds()).isPositive();
    }

    @Test
    void withNothingSetACancelStopsNothingThoughAnotherMethodHasABudget() {
        rpc.settings.method(DOWNLOAD.getFullMethodName(), options -> options.timeout(LONG));
        rpc.serve(DOWNLOAD, Rpc.answering(() -> {}))
                .serve(UNARY, Rpc.answering(runaway))
                .start();
        assertThat(rpc.call(DOWNLOAD).code()).isEqualTo(Status.Code.OK);
        Exchange call = rpc.call(UNARY);
        Work.waitFor(runaway.started);

        call.cancel();

        eventually(() -> runningCall().abandoned());
        runaway.assertGoesOn();
    }

    @Test
    void aDryRunOnlyCounts() {
        rpc.settings.slots(slots -> slots.enforce(false));
        set(options -> options.timeout(Duration.ofMillis(10)).maxCpu(Duration.ofMillis(10)));
        rpc.serve(UNARY, Rpc.answering(runaway)).start();
        Exchange call = rpc.call(UNARY);

        eventually(() -> rpc.figures(UNARY).wouldStop() == 1);

        runaway.assertGoesOn();
        assertThat(call.code()).isEqualTo(Status.Code.OK);
        assertThat(rpc.settledFigures(UNARY).stopped()).isZero();
        assertThat(rpc.figures(UNARY).wouldStop()).isEqualTo(1);
        assertThat(rpc.resources.snapshot().advice())
                .anyMatch(advice -> advice.finding().contains("dry run"));
    }

    @Test
    void anOperatorCancelsARunningCallById() {
        rpc.serve(UNARY, Rpc.answering(runaway)).start();
        Exchange call = rpc.call(UNARY);
        CpuSnapshot.RunningCall row = runningCall();
        assertThat(row.abandoned()).isFalse();
        eventually(() -> String.valueOf(runningCall().thread()).startsWith("grpc-default-executor"));

        assertThat(cancel(row.id())).isEqualTo(Cancellation.DONE);

        assertStopped(call, Status.Code.CANCELLED, "by an operator");
        assertThat(runaway.stopMessage()).contains("by an operator");
        rpc.settledFigures(UNARY);
        eventually(() -> cancel(row.id()) == Cancellation.NO_SUCH_CALL);
    }

    @Test
    void anOperatorStopsTheTaskOfACallWhoseClientLeftLongAgo() {
        runInATask();
        rpc.start();
        Exchange call = rpc.call(UNARY);
        Work.waitFor(runaway.started);
        call.cancel();
        rpc.settledFigures(UNARY);

        CpuSnapshot.RunningCall row = runningCall();
        assertThat(row.abandoned()).isTrue();
        assertThat(cancel(row.id())).isEqualTo(Cancellation.DONE);

        assertThat(runaway.stopMessage()).contains("was cancelled");
        eventually(() -> rpc.resources.snapshot().cpu().runningCalls().isEmpty());
    }

    @Test
    void onlyWhatFollowsTheCancelIsWasteAndAdviceNamesTheCure() {
        var wanted = new CountDownLatch(1);
        rpc.serve(UNARY, Rpc.answering(() -> {
                    Work.spin(Duration.ofMillis(90));
                    wanted.countDown();
                    while (!Context.current().isCancelled()) {
                        Work.sleep(Duration.ofMillis(5));
                    }
                    Work.spin(Duration.ofMillis(1200));
                }))
                .start();
        Exchange call = rpc.call(UNARY);
        Work.waitFor(wanted);

        call.cancel();

        MethodSnapshot figures = rpc.settledFigures(UNARY);
        assertThat(figures.abandonedCpuSeconds()).isBetween(1.1, figures.cpuSeconds() - 0.085);
        assertThat(rpc.resources.snapshot().advice())
                .anyMatch(advice -> advice.suggestion().contains("on-cancel: checkpoint"));
    }

    @Test
    void workAfterANormalCloseIsNeitherStoppedNorWaste() {
        set(options -> options.timeout(Duration.ofSeconds(1)).maxCpu(Duration.ofMillis(200)));
        rpc.serve(UNARY, Rpc.afterHalfClose(call -> {
                    Rpc.answer(call);
                    runaway.run();
                }))
                .start();
        rpc.roundTrip();

        assertThat(rpc.call(UNARY).code()).isEqualTo(Status.Code.OK);
        eventually(() -> rpc.figures(UNARY).cpuSeconds() > 1);
        rpc.channel.shutdownNow();

        runaway.assertGoesOn();
        assertThat(rpc.settledFigures(UNARY).abandonedCpuSeconds()).isZero();
        assertThat(rpc.figures(UNARY).stopped()).isZero();
    }

    @Test
    void aCpuBudgetWithTheLedgerOffIsNamedAsIdle() {
        rpc.settings.cpu(cpu -> cpu.enabled(false));
        set(options -> options.maxCpu(SHORT).timeout(SHORT));
        rpc.serve(UNARY, Rpc.answering(runaway)).start();
        GrpcResources.of(rpc.resources).checkSettings(rpc.server);

        assertStopped(rpc.call(UNARY), Status.Code.DEADLINE_EXCEEDED, "timeout");

        assertThat(rpc.resources.snapshot().advice())
                .anyMatch(advice -> advice.finding().contains("have a max-cpu"));
    }
}
