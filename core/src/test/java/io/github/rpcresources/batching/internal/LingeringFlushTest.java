package io.github.rpcresources.batching.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

/** When the loop gives way to the sender. {@link OutboxTest} has how long a batch lingers. */
class LingeringFlushTest {
    private final List<String> events = new ArrayList<>();
    private long nanos;

    private void startOn(Executor loop) {
        new LingeringFlush(() -> 1, () -> events.add("flush"), () -> events.add("give way"), loop, () -> nanos).start();
    }

    private void runLater(Runnable task) {
        nanos += 10_000;
        task.run();
    }

    @Test
    void aLoopThatRunsBeforeItsSenderCanGoOnGivesWayOnceAndThenFlushes() {
        startOn(this::runLater);

        assertThat(events).containsExactly("give way", "flush");
    }

    @Test
    void aLoopWhoseSenderHasGoneOnKeepsItsCore() {
        Queue<Runnable> tasks = new ArrayDeque<>();
        startOn(tasks::add);

        runLater(tasks.remove());

        assertThat(events).containsExactly("flush");
    }
}
