package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class OutboxStalledReaderTest {
    private static final int MESSAGES = 300_000;

    @Test
    void aProducerThatHonoursIsReadyPausesAndThenSendsEverything() throws Exception {
        assertThat(OwnJvm.run(OutboxStalledReaderTest.class, List.of(), "-Xmx64m", "-XX:MaxDirectMemorySize=64m"))
                .contains("received " + MESSAGES);
    }

    /** Streams 300 MB, several times all the memory there is. */
    public static void main(String[] arguments) {
        AtomicInteger sent = new AtomicInteger();
        AtomicInteger received = new AtomicInteger();
        try (Loopback rpc = new Loopback()) {
            rpc.settings.batching(batching -> batching.enabled(true));
            rpc.serve(Rpc.DOWNLOAD, ServerCalls.asyncServerStreamingCall((request, observer) -> {
                        var responses = (ServerCallStreamObserver<byte[]>) observer;
                        responses.setOnReadyHandler(() -> {
                            while (responses.isReady() && sent.get() < MESSAGES) {
                                responses.onNext(Rpc.numbered(sent.getAndIncrement(), 1000));
                            }
                        });
                    }))
                    .start();
            ClientCall<byte[], byte[]> call = rpc.channel.newCall(Rpc.DOWNLOAD, CallOptions.DEFAULT);
            call.start(
                    new ClientCall.Listener<>() {
                        @Override
                        public void onMessage(byte[] message) {
                            assertThat(Rpc.numberOf(message)).isEqualTo(received.getAndIncrement());
                            call.request(1);
                        }
                    },
                    new Metadata());
            call.sendMessage(Rpc.numbered(0));
            call.halfClose();

            eventually(() -> {
                int before = sent.get();
                Work.sleep(Duration.ofMillis(300));
                return before > 0 && sent.get() == before;
            });
            assertThat(sent.get()).isLessThan(20_000);

            call.request(1);
            eventually(() -> received.get() == MESSAGES);
            System.out.println("received " + received);
        }
    }
}
