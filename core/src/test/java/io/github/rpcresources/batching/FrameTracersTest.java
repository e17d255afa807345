package io.github.rpcresources.batching;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The totals that our own tracers get. {@link BatchingDifferentialTest} has the events that any other gets. */
class FrameTracersTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private static void inOneBatch(Runnable sends) {
        WriteBatch batch = WriteBatch.open();
        try (batch) {
            sends.run();
        }
    }

    @Test
    void bothEndsCountEachMessageAndByteOnceWhicheverWayItWent() {
        List<byte[]> messages = new Random(1)
                .ints(300, 0, 100)
                .mapToObj(size -> new byte[size < 98 ? size : 20_000])
                .toList();
        long bytes = messages.stream().mapToLong(message -> message.length).sum();
        CompletableFuture<Void> started = new CompletableFuture<>();
        rpc.settings.batching(batching -> batching.enabled(true));
        rpc.serve(Rpc.CHAT, (call, headers) -> {
                    call.sendHeaders(new Metadata());
                    call.request(Integer.MAX_VALUE);
                    return new ServerCall.Listener<byte[]>() {
                        @Override
                        public void onMessage(byte[] message) {
                            started.complete(null);
                        }

                        @Override
                        public void onHalfClose() {
                            inOneBatch(() -> messages.forEach(call::sendMessage));
                            call.close(Status.OK, new Metadata());
                        }
                    };
                })
                .start();

        Exchange chat = rpc.open(Rpc.CHAT).reading().send(new byte[0]);
        started.join();
        inOneBatch(() -> messages.forEach(chat::send));
        assertThat(chat.halfClose().code()).isEqualTo(Status.Code.OK);

        for (String side : List.of("server", "client")) {
            assertThat(rpc.batching(Rpc.CHAT, side).messages()).isGreaterThan(250);
            assertThat(rpc.batching(Rpc.CHAT, side).readAheadMessages()).isGreaterThan(250);
        }
        Engine engine = Engine.of(rpc.resources);
        TrafficCounters served = engine.calls()
                .method(Rpc.CHAT.getFullMethodName(), "bidi-streaming")
                .stats()
                .traffic();
        assertThat(List.of(served, engine.ledger().transport().clientLoad())).allSatisfy(traffic -> {
            assertThat(traffic.messages()).isEqualTo(1 + 2L * messages.size());
            assertThat(traffic.bytes()).isEqualTo(2 * bytes);
        });
    }
}
