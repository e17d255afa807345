package io.github.rpcresources.batching.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.Windows;
import java.io.ByteArrayInputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class OutboxTest {
    private final Queue<Runnable> eventLoop = new ArrayDeque<>();
    private final List<Integer> batches = new ArrayList<>();
    private final Outbox outbox = new Outbox(
            1024, new StreamStats("a/b", "server", new Windows(() -> 0)), batch -> batches.add(batch.messages()));

    private void send() {
        outbox.add(new ByteArrayInputStream(new byte[8]), 8, eventLoop::add);
    }

    @Test
    void aLoneMessageLeavesAtTheEventLoopsNextTurnWithNoTimer() {
        send();
        eventLoop.remove().run();

        assertThat(batches).containsExactly(1);
    }

    @Test
    void messagesSentBeforeThatTurnShareItsBatch() {
        send();
        send();
        send();
        eventLoop.remove().run();

        assertThat(batches).containsExactly(3);
        assertThat(eventLoop).isEmpty();
    }
}
