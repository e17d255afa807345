package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.DOWNLOAD;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static io.github.rpcresources.testing.Rpc.UPLOAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Runaway;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stop leaves behind, for the call itself and for others. */
class CallStopTest {
    private static final Duration SHORT = Duration.ofMillis(200);
    private static final Duration LONG = Duration.ofMinutes(1);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Runaway runaway = new Runaway();

    private void set(MethodDescriptor<?, ?> method, Consumer<MethodOptions> options) {
        rpc.settings.method(method.getFullMethodName(), options);
        rpc.settings.executor(executor -> executor.group("jobs", group -> {}));
    }

    private TaskGroup jobs() {
        return rpc.resources.executor().group("jobs");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUploadThatWasStoppedNeverLooksComplete(boolean batching) {
        BlockingQueue<String> endings = new LinkedBlockingQueue<>();
        set(UPLOAD, options -> options.maxCpu(Duration.ofMillis(5)).batching(batching));
        rpc.serve(UPLOAD, (call, headers) -> {
                    call.request(10);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] message) {
                            new Runaway().run();
                        }

                        @Override
                        public void onHalfClose() {
                            endings.add("complete");
                        }

                        @Override
                        public void onCancel() {
                            endings.add("cancelled");
                        }
                    };
                })
                .start();

        for (int i = 0; i < 30; i++) {
            assertThat(rpc.call(UPLOAD).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        }

        rpc.settledFigures(UPLOAD);
        assertThat(endings).hasSize(30).containsOnly("cancelled");
    }

    @Test
    void workThatTheCleanUpWakesIsNotStopped() {
        var inFinally = new CompletableFuture<Void>();
        var inOnCancel = new CompletableFuture<Void>();
        set(UNARY, options -> options.maxCpu(Duration.ofMillis(20)));
        rpc.serve(UNARY, (call, headers) -> {
                    call.request(1);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onHalfClose() {
                            try {
                                runaway.run();
                            } finally {
                                inFinally.complete(null);
                            }
                        }

                        @Override
                        public void onCancel() {
                            inOnCancel.complete(null);
                        }
                    };
                })
                .start();
        var others = CompletableFuture.allOf(
                inFinally.thenRunAsync(Tasks::checkpoint, jobs()),
                inOnCancel.thenRunAsync(Tasks::checkpoint, jobs()),
                inOnCancel.thenRun(Tasks::checkpoint));

        assertThat(rpc.call(UNARY).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);

        assertThat(others).succeedsWithin(LONG);
    }

    @Test
    void aSlotThatWasKeptForTheAppsCloseGoesBackWhenItsTaskObeys() {
        rpc.settings.slots(slots -> slots.limit(1).abandonAfter(Duration.ofHours(1)));
        set(UNARY, options -> options.onCancel(OnCancel.CHECKPOINT).slot(SlotMode.UNTIL_CLOSED));
        rpc.serve(UNARY, Rpc.afterHalfClose(call -> jobs().execute(runaway))).start();
        Exchange call = rpc.call(UNARY);
        Work.waitFor(runaway.started);

        call.cancel();

        assertThat(runaway.stopMessage()).contains("was cancelled");
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStreamWhoseClientDoesNotReadIsResetInTheEnd(boolean batching) {
        var cancelled = new CountDownLatch(1);
        set(DOWNLOAD, options -> options.timeout(Duration.ofMillis(500)).batching(batching));
        rpc.serve(DOWNLOAD, (call, headers) -> {
                    call.sendHeaders(new Metadata());
                    for (int i = 0; i < 100; i++) {
                        call.sendMessage(Rpc.numbered(i, 100_000));
                    }
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onCancel() {
                            cancelled.countDown();
                        }
                    };
                })
                .start();

        rpc.open(DOWNLOAD).send(Rpc.numbered(0)).halfClose();

        Work.waitFor(cancelled);
        assertThat(rpc.settledFigures(DOWNLOAD).stopped()).isEqualTo(1);
    }

    @Test
    void aContextListenerThatBlocksHoldsUpNoOtherTimeout() {
        var release = new CountDownLatch(1);
        var blocked = new CountDownLatch(1);
        set(UNARY, options -> options.timeout(Duration.ofMillis(500)));
        set(DOWNLOAD, options -> options.timeout(SHORT));
        rpc.serve(DOWNLOAD, Rpc.afterHalfClose(call -> {}));
        rpc.serve(UNARY, (call, headers) -> {
                    Context.current()
                            .addListener(
                                    context -> {
                                        blocked.countDown();
                                        Work.waitFor(release);
                                    },
                                    Runnable::run);
                    return new ServerCall.Listener<>() {};
                })
                .start();
        rpc.roundTrip();
        rpc.call(UNARY);
        Work.waitFor(blocked);

        Exchange other =
                rpc.call(DOWNLOAD, CallOptions.DEFAULT.withDeadlineAfter(20, TimeUnit.SECONDS), new Metadata());

        assertThat(other.status().getDescription()).contains("timeout of 200ms");
        release.countDown();
    }

    @Test
    void theWaitForTheAppsExecutorCountsTowardsATimeout() {
        var ran = new AtomicBoolean();
        set(UNARY, options -> options.timeout(SHORT));
        rpc.serverSetup = server -> server.executor(CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS));
        rpc.serve(UNARY, Rpc.answering(() -> ran.set(true))).start();

        assertThat(rpc.call(UNARY).status().getDescription()).contains("timeout of 200ms");

        rpc.settledFigures(UNARY);
        assertThat(ran).isFalse();
    }

    @Test
    void anAppThatClosesItsCallAtTheDeadlineHasNotClosedItNormally() {
        BlockingQueue<Runaway> tasks = new LinkedBlockingQueue<>();
        set(UNARY, options -> options.onCancel(OnCancel.CHECKPOINT));
        rpc.serve(UNARY, Rpc.afterHalfClose(call -> {
                    var task = new Runaway();
                    jobs().execute(task);
                    Context.current()
                            .addListener(context -> call.close(Status.CANCELLED, new Metadata()), Runnable::run);
                    if (!Context.current().isCancelled()) {
                        tasks.add(task);
                    }
                }))
                .start();
        rpc.roundTrip();

        for (int i = 0; i < 10; i++) {
            rpc.call(UNARY, CallOptions.DEFAULT.withDeadlineAfter(150, TimeUnit.MILLISECONDS), new Metadata())
                    .code();
        }

        assertThat(tasks)
                .isNotEmpty()
                .allSatisfy(task -> assertThat(task.stopMessage()).contains("was cancelled"));
    }

    @Test
    void onceTheResourcesAreClosedTheAppsOwnStatusStands() {
        BlockingQueue<ServerCall<byte[], byte[]>> open = new LinkedBlockingQueue<>();
        var timeout = new CompletableFuture<Deadline>();
        set(UNARY, options -> options.timeout(Duration.ofSeconds(1)));
        rpc.serve(UNARY, Rpc.afterHalfClose(call -> {
                    timeout.complete(Context.current().getDeadline());
                    open.add(call);
                }))
                .start();
        rpc.roundTrip();
        Exchange call = rpc.call(UNARY);
        eventually(() -> !open.isEmpty());
        rpc.resources.close();
        eventually(() -> timeout.join().isExpired());

        open.remove().close(Status.ABORTED, new Metadata());

        assertThat(call.code()).isEqualTo(Status.Code.ABORTED);
    }
}
