package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Runaway;
import io.github.rpcresources.testing.Work;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * When a task that a handler has submitted stops with its call, and when it finishes.
 *
 * <p>Also covers {@code TaskStage}, {@code StageFamily}, {@code StopLog} and {@code HandedOnOrigin}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // These handlers submit a task and return.
class TaskOriginStopTest {
    private static final Duration LONG = Duration.ofMinutes(10);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Runaway flush = new Runaway();
    private final Callable<Object> flushing = Executors.callable(flush);
    private final CompletableFuture<CallHandle> handle = new CompletableFuture<>();
    private final CountDownLatch handlerReturned = new CountDownLatch(1);

    private TaskGroup jobs() {
        return rpc.resources.executor().group("jobs");
    }

    private Executor ownPool() {
        return rpc.resources.cpu().propagating(task -> new Thread(task).start());
    }

    private Exchange call(Consumer<MethodOptions> options, Callable<?> handler) {
        rpc.settings.method(UNARY.getFullMethodName(), options);
        rpc.settings.executor(executor -> executor.group("jobs", group -> {}));
        rpc.serve(UNARY, Rpc.afterHalfClose(call -> {
                    handle.complete(rpc.resources.currentCall().orElseThrow());
                    new FutureTask<>(handler).run();
                    handlerReturned.countDown();
                }))
                .start();
        rpc.roundTrip();
        Exchange call = rpc.call(UNARY);
        Work.waitFor(flush.started);
        return call;
    }

    private void leave(Exchange call) {
        call.cancel();
        eventually(() -> handle.join().hasEnded());
    }

    @ParameterizedTest
    @ValueSource(strings = {"submit", "runAsync", "resumable", "nested", "own pool", "gave up waiting"})
    void finishesThoughTheClientLeavesACallThatHasBudgets(String form) {
        Exchange call = call(options -> options.timeout(LONG).maxCpu(LONG), () -> switch (form) {
            case "submit" -> jobs().submit(flush);
            case "runAsync" -> CompletableFuture.runAsync(flush, jobs());
            case "own pool" -> CompletableFuture.runAsync(flush, ownPool());
            case "resumable" -> jobs().submitResumable(() -> flushing.call() == null);
            case "nested" -> jobs().submit(() -> jobs().submit(flush).get());
            default -> jobs().submit(flush).get(1, TimeUnit.NANOSECONDS);
        });
        Work.waitFor(handlerReturned);

        leave(call);

        flush.assertGoesOn();
    }

    @Test
    void finishesThoughTheCallTimesOut() {
        Exchange call = call(options -> options.timeout(Duration.ofSeconds(1)), () -> jobs().submit(flush));

        assertThat(call.code()).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
        flush.assertGoesOn();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "get",
                "timed get",
                "join",
                "later stage",
                "await",
                "invokeAll",
                "invokeAny",
                "nested",
                "executor",
                "callable"
            })
    void stopsAndIsLoggedIfTheCallWaitsForItOrItsHandleBindsIt(String form) {
        try (var warnings = new CapturedWarnings(PriorityExecutor.class.getName())) {
            leave(call(options -> options.timeout(LONG), () -> switch (form) {
                case "get" -> jobs().submit(flush).get();
                case "timed get" -> jobs().submit(flush).get(1, TimeUnit.HOURS);
                case "join" -> jobs().submitCompletable(flushing).join();
                case "later stage" ->
                    jobs().submitCompletable(flushing).thenApply(same -> same).join();
                case "await" -> Tasks.await(jobs().submit(flush));
                case "invokeAll" -> jobs().invokeAll(List.of(flushing));
                case "invokeAny" -> jobs().invokeAny(List.of(flushing));
                case "nested" -> jobs().submit(() -> jobs().submit(flush).get()).get();
                case "executor" ->
                    CompletableFuture.runAsync(flush, handle.join().executor(jobs()));
                default -> jobs().submit(handle.join().callable(flushing));
            }));

            assertThat(flush.stopMessage()).contains("was cancelled");
            assertThat(warnings.messages()).singleElement().asString().contains("jobs", UNARY.getFullMethodName());
        }
    }

    @Test
    void finishesIfSomebodyElseWaitsForItToo() {
        var shared = new CompletableFuture<Future<?>>();
        Exchange call = call(options -> options.timeout(LONG), () -> {
            shared.complete(jobs().submit(flush));
            return shared.join().get();
        });
        var other = new Thread(new FutureTask<>(() -> shared.get().get(1, TimeUnit.HOURS)));
        other.start();
        eventually(() -> other.getState() == Thread.State.TIMED_WAITING);

        leave(call);

        flush.assertGoesOn();
    }

    @ParameterizedTest
    @ValueSource(strings = {"thenApply", "allOf", "anyOf", "thenCompose", "thenCombine"})
    void finishesIfSomebodyElseHasChainedAStageToIt(String form) {
        var shared = new CompletableFuture<CompletableFuture<Object>>();
        Exchange call = call(options -> options.timeout(LONG), () -> {
            shared.complete(jobs().submitCompletable(flushing).thenApply(same -> same));
            return shared.join().join();
        });
        CompletableFuture<Object> stage = shared.join();
        eventually(() -> stage.getNumberOfDependents() == 1);
        CompletableFuture<?> other = switch (form) {
            case "thenApply" -> stage.thenApply(none -> "filled");
            case "allOf" -> CompletableFuture.allOf(stage, CompletableFuture.completedFuture(1));
            case "anyOf" -> CompletableFuture.anyOf(stage, new CompletableFuture<>());
            case "thenCompose" -> CompletableFuture.completedFuture(1).thenCompose(one -> stage);
            default -> CompletableFuture.completedFuture(1).thenCombine(stage, (one, none) -> one);
        };

        leave(call);

        flush.assertGoesOn();
        assertThat(other).succeedsWithin(LONG);
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void finishesIfItIsSubmittedAfterTheCallWasStopped(boolean toAGroup, boolean byATask) {
        var cleanUp = new Runaway();
        Runnable work = () -> {
            try {
                flush.run();
            } finally {
                (toAGroup ? jobs() : ownPool()).execute(cleanUp);
            }
        };
        leave(call(
                options -> options.onCancel(OnCancel.CHECKPOINT),
                () -> CompletableFuture.runAsync(work, byATask ? ownPool() : Runnable::run)));

        assertThat(flush.stopMessage()).contains("was cancelled");
        cleanUp.assertGoesOn();
    }

    @Test
    void stopsOnceItOverspendsThoughTheClientLeftFirst() {
        leave(call(options -> options.maxCpu(Duration.ofMillis(500)), () -> jobs().submit(flush)));

        assertThat(flush.stopMessage()).contains("max-cpu of 500ms");
    }

    @Test
    void onCancelContinueWinsOverAWait() {
        leave(call(
                options -> options.timeout(LONG).onCancel(OnCancel.CONTINUE),
                () -> jobs().submit(flush).get()));

        flush.assertGoesOn();
    }
}
