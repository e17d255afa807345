package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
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
}
