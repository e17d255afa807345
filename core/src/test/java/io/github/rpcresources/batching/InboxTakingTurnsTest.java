package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxTakingTurnsTest {
    private static final int MESSAGES = 500;

    private final ExecutorService oneThread = Executors.newSingleThreadExecutor();
    private final AtomicInteger handled = new AtomicInteger();
    private final CompletableFuture<ServerCall<byte[], byte[]>> upload = new CompletableFuture<>();

    @RegisterExtension
    final Loopback rpc = new Loopback();

    @AfterEach
    void stop() {
        rpc.close();
        oneThread.shutdownNow();
    }

    /** The handler is slow from the given message on, and all of them have been read ahead before it gets the first. */
    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void aBusyUploadLetsOtherCallsHaveTheThread(int slowFrom) {
        CountDownLatch slow = new CountDownLatch(1);
        CountDownLatch pingQueued = new CountDownLatch(1);
        AtomicInteger handledAtPing = new AtomicInteger();
        rpc.settings.batching(batching -> batching.enabled(true));
        rpc.serverSetup = server -> server.executor(task -> {
            oneThread.execute(task);
            if (slow.getCount() == 0) {
                pingQueued.countDown();
            }
        });
        rpc.serve(Rpc.UPLOAD, (call, headers) -> {
                    upload.complete(call);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] message) {
                            if (handled.getAndIncrement() >= slowFrom) {
                                slow.countDown();
                                Work.waitFor(pingQueued);
                                Work.sleep(Duration.ofMillis(2));
                            }
                            call.request(1);
                        }
                    };
                })
                .serve(Rpc.UNARY, Rpc.answering(() -> handledAtPing.set(handled.get())))
                .start();
        Exchange client = rpc.open(Rpc.UPLOAD);
        Rpc.upTo(MESSAGES).forEach(i -> client.send(Rpc.numbered(i)));
        upload.join();
        eventually(() -> rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() == MESSAGES);
        upload.join().request(1);
        Work.waitFor(slow);

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        assertThat(handledAtPing.get() - slowFrom).isLessThan(100);
    }

    /** The thread is still in the call's own queue when the loop could have the next drain there, as when the loop took its core. */
    @Test
    void anUploadGivesWayAfterOneMessageThoughItsThreadIsSlowToLeave() {
        CompletableFuture<Integer> handledAtOtherTask = new CompletableFuture<>();
        rpc.serverSetup = server -> server.executor(oneThread);

        uploadReadAhead(20, call -> {
            Work.sleep(Duration.ofMillis(2));
            oneThread.execute(() -> handledAtOtherTask.complete(handled.get()));
            CallExecutor.of(call).callbacks().execute(() -> Work.sleep(Duration.ofMillis(2)));
        });

        assertThat(handledAtOtherTask.join()).isEqualTo(1);
    }

    @Test
    void anUploadGoesOnThoughTheExecutorTakesNoTaskButGrpcs() {
        AtomicInteger refused = new AtomicInteger();
        rpc.serverSetup = server -> server.executor(task -> {
            if (!task.getClass().getName().startsWith("io.grpc.")) {
                refused.incrementAndGet();
                throw new RejectedExecutionException();
            }
            oneThread.execute(task);
        });

        uploadReadAhead(5, call -> Work.sleep(Duration.ofMillis(2)));

        assertThat(refused).hasPositiveValue();
    }

    @Test
    void anUploadGoesOnThoughTheExecutorMakesItsSubmitterWaitForItsOnlyThread() {
        rpc.serverSetup = server -> server.executor(task -> {
            if (task.getClass().getName().startsWith("io.grpc.")) {
                oneThread.execute(task); // grpc-java's own rare submits from that thread are not the subject.
                return;
            }
            var itsTurn = new CountDownLatch(1);
            oneThread.execute(itsTurn::countDown);
            Work.waitFor(itsTurn);
            oneThread.execute(task);
        });

        uploadReadAhead(5, call -> Work.sleep(Duration.ofMillis(2)));

        assertThat(handled).hasValue(5);
    }

    /** Returns when the handler has had all the messages. It gets the first once all have been read ahead. */
    private void uploadReadAhead(int messages, Consumer<ServerCall<?, ?>> handler) {
        rpc.settings.batching(batching -> batching.enabled(true));
        rpc.serve(Rpc.UPLOAD, (call, headers) -> {
                    upload.complete(call);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] message) {
                            handler.accept(call);
                            handled.incrementAndGet();
                            call.request(1);
                        }
                    };
                })
                .start();
        Exchange client = rpc.open(Rpc.UPLOAD);
        Rpc.upTo(messages).forEach(i -> client.send(Rpc.numbered(i)));
        upload.join();
        eventually(() -> rpc.batching(Rpc.UPLOAD, "server").readAheadMessages() == messages);
        upload.join().request(1);
        eventually(() -> handled.get() == messages);
    }
}
