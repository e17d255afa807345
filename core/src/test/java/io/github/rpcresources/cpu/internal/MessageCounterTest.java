package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MessageCounterTest {
    private final TrafficCounters traffic = new TrafficCounters();

    private void stream(int messages) {
        MessageCounter counter = new MessageCounter(traffic);
        for (int i = 0; i < messages; i++) {
            counter.count(10);
        }
    }

    @Test
    void anOpenStreamsCountIsExactAfterEveryMessage() {
        MessageCounter counter = new MessageCounter(traffic);

        for (int sent = 1; sent <= 200; sent++) {
            counter.count(sent % 2 == 0 ? 10 : -1);

            assertThat(traffic.messages()).isEqualTo(sent);
            assertThat(traffic.bytes()).isEqualTo(sent / 2 * 10L);
        }
    }

    @Test
    void finishedStreamsAreForgottenAndTheCountNeverFalls() {
        Runnable streams = () -> {
            for (int i = 0; i < 2_000; i++) {
                stream(100);
            }
        };
        var writers = CompletableFuture.allOf(CompletableFuture.runAsync(streams), CompletableFuture.runAsync(streams));

        for (long seen = 0; !writers.isDone(); ) {
            long now = traffic.messages();
            assertThat(now).isBetween(seen, 400_000L);
            seen = now;
        }
        eventually(() -> {
            System.gc();
            assertThat(traffic.messages()).isEqualTo(400_000);
            return traffic.cellCount() == 0;
        });

        assertThat(traffic.bytes()).isEqualTo(4_000_000);
    }
}
