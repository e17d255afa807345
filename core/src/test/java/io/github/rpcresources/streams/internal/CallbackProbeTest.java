package io.github.rpcresources.streams.internal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class CallbackProbeTest {
    private final Queue<Runnable> queued = new ArrayDeque<>();
    private Executor callbacks = queued::add;
    private long nanos;
    private final CallbackProbe probe = new CallbackProbe(() -> callbacks, () -> nanos);

    private boolean isStuckASecondLater() {
        nanos += SECONDS.toNanos(1);
        return probe.findsThemStuck();
    }

    @Test
    void aShortWaitQueuesNothing() {
        assertThat(probe.findsThemStuck()).isFalse();
        assertThat(queued).isEmpty();
    }

    @Test
    void callbacksAreStuckOnlyOnceATaskHasFailedToGetThrough() {
        assertThat(isStuckASecondLater()).isFalse();
        queued.remove().run();

        assertThat(isStuckASecondLater()).isFalse();
        assertThat(probe.findsThemStuck()).isFalse();
        assertThat(isStuckASecondLater()).isTrue();
    }

    @Test
    void callbacksThatTheWaitNoLongerNeedsMayStayStuck() {
        assertThat(isStuckASecondLater()).isFalse();
        callbacks = null;

        assertThat(isStuckASecondLater()).isFalse();
    }

    @Test
    void anExecutorThatRefusesIsStuck() {
        callbacks = task -> {
            throw new RejectedExecutionException();
        };

        assertThat(isStuckASecondLater()).isTrue();
    }
}
