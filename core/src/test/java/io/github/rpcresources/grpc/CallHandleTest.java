package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Work that a call leaves to futures, pools and outgoing calls, on a real server.
 *
 * <p>Covers {@code BoundCall}, {@code DefaultWorkContext}, {@code StrayWork} and {@link OutgoingCallbacks}.
 */
class CallHandleTest {
    private static final MethodDescriptor<byte[], byte[]> BACKEND =
            Rpc.method("Backend", MethodDescriptor.MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final ExecutorService pool = Executors.newFixedThreadPool(1, task -> new Thread(task, "render-1"));
    private final CompletableFuture<String> row = new CompletableFuture<>();

    @AfterEach
    void stopThePool() {
        pool.shutdownNow();
    }

    private static String work(Object input) {
        Work.spin(ofMillis(300));
        return "done";
    }

    private CallHandle current() {
        return rpc.resources.currentCall().orElseThrow();
    }

    /** Serves one call, whose row comes from this thread once the handler has returned. */
    private MethodSnapshot figuresOf(Supplier<CompletableFuture<?>> handler) {
        var handlersThread = new CompletableFuture<Thread>();
        rpc.serverSetup = server -> server.executor(task -> new Thread(task).start());
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
                    handlersThread.complete(Thread.currentThread());
                    var unused = handler.get().thenRun(() -> Rpc.answer(call));
                }))
                .start();
        Exchange call = rpc.call(Rpc.UNARY);
        eventually(
                () -> row.getNumberOfDependents() > 0 && !handlersThread.join().isAlive());
        row.complete("row");
        assertThat(call.code()).isEqualTo(Status.Code.OK);
        rpc.settledFigures(Rpc.UNARY);
        eventually(() -> !Engine.of(rpc.resources).ledger().stacks().hasLateWork());
        return rpc.figures(Rpc.UNARY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"executor", "group", "function", "consumer", "runnable", "supplier", "callable"})
    void whatTheHandleWrapsIsBilledWhicheverThreadCompletesTheFuture(String form) {
        rpc.settings.executor(executor -> executor.group("jobs", group -> {}));

        MethodSnapshot figures = figuresOf(() -> {
            CallHandle call = current();
            return switch (form) {
                case "executor" -> row.thenApplyAsync(CallHandleTest::work, call.executor(pool));
                case "group" ->
                    row.thenApplyAsync(
                            CallHandleTest::work,
                            call.executor(rpc.resources.executor().group("jobs")));
                case "function" -> row.thenApplyAsync(call.function(CallHandleTest::work), pool);
                case "consumer" -> row.thenAcceptAsync(call.consumer(CallHandleTest::work), pool);
                case "runnable" -> row.thenRunAsync(call.runnable(() -> work("")), pool);
                case "supplier" ->
                    row.thenCompose(value -> CompletableFuture.supplyAsync(call.supplier(() -> work(value)), pool));
                default ->
                    row.thenApplyAsync(value -> assertDoesNotThrow(call.callable(() -> work(value))::call), pool);
            };
        });

        assertThat(figures.cpuSeconds()).isGreaterThan(0.299);
        assertThat(rpc.resources.snapshot().cpu().taskSeconds()).isLessThan(0.1);
    }

    @Test
    void workOnTheAppsOwnPoolIsNamedAndItsCallCountsAsUnmeasured() {
        MethodSnapshot figures = figuresOf(() -> row.thenApplyAsync(CallHandleTest::work, pool));

        ResourcesSnapshot all = rpc.resources.snapshot();
        assertThat(figures.unmeasuredCalls()).isOne();
        assertThat(all.cpu().threads()).anyMatch(row -> row.name().equals("render-N") && row.cpuSeconds() > 0.28);
        assertThat(all.advice())
                .filteredOn(advice -> advice.subject().equals(figures.name()))
                .singleElement()
                .asString()
                .contains("render-N", "call.executor(pool)");
    }

    @Test
    void workOnTheCommonPoolIsNamedThoughTheCallCannotTell() {
        figuresOf(() -> {
            var done = new CountDownLatch(1);
            ForkJoinPool.commonPool().execute(() -> {
                work("");
                done.countDown();
            });
            Work.waitFor(done);
            return row;
        });

        assertThat(rpc.resources.snapshot().advice())
                .filteredOn(advice -> advice.subject().equals("ForkJoinPool.commonPool-worker-N"))
                .singleElement()
                .asString()
                .contains("parallel stream", "call.function");
    }

    @Test
    void theCallbacksOfAnOutgoingCallAreBilledToTheCallThatMadeIt() {
        rpc.serve(BACKEND, Rpc.answering(row::join));

        MethodSnapshot figures = figuresOf(() -> {
            var done = new CompletableFuture<String>();
            ClientCall<byte[], byte[]> outgoing = rpc.channel.newCall(BACKEND, CallOptions.DEFAULT);
            outgoing.start(
                    new ClientCall.Listener<>() {
                        @Override
                        public void onClose(Status status, Metadata trailers) {
                            done.complete(work(status));
                        }
                    },
                    new Metadata());
            outgoing.request(1);
            outgoing.halfClose();
            return done;
        });

        assertThat(figures.cpuSeconds()).isGreaterThan(0.299);
        assertThat(figures.unmeasuredCalls()).isZero();
    }

    @Test
    void theHandleDescribesItsCallInsideAScopeAndAfterTheEnd() {
        var handle = new CompletableFuture<CallHandle>();
        rpc.settings.cpu(cpu -> cpu.callerHeader("x-caller"));
        rpc.settings.method(Rpc.UNARY.getFullMethodName(), method -> method.priority(Priority.HIGH));
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
                    try (CpuScope scope = rpc.resources.cpu().open("scope")) {
                        handle.complete(current());
                    }
                }))
                .start();

        Exchange call = rpc.call(Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("x-caller", "acme"));

        assertThat(handle.join())
                .extracting(CallHandle::method, CallHandle::priority, CallHandle::caller, CallHandle::hasEnded)
                .containsExactly("test.Service/Unary", Priority.HIGH, Optional.of("acme"), false);
        assertThat(rpc.resources.currentCall()).isEmpty();
        rpc.channel.shutdownNow();
        assertThat(call.code()).isNotEqualTo(Status.Code.OK);
        eventually(() -> handle.join().hasEnded());
    }
}
