package io.github.rpcresources.batching.internal;

import io.github.rpcresources.metrics.internal.StripedHistogram;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Samples what the app's interceptors add to one stream's messages in one direction: the time from one end of the chain,
 * less that beyond its other end. It follows the call's own rule that messages do not overlap, and a race spoils a
 * sample at most.
 */
final class InterceptorTimer {
    static final int MESSAGES_PER_SAMPLE = 256;

    private final StripedHistogram nanosPerMessage;
    private int untilSample = 1 + ThreadLocalRandom.current().nextInt(MESSAGES_PER_SAMPLE);
    private boolean timing;
    private long startNanos;

    InterceptorTimer(StripedHistogram nanosPerMessage) {
        this.nanosPerMessage = nanosPerMessage;
    }

    /** A message enters the chain. */
    void start() {
        timing = --untilSample == 0;
        if (timing) {
            untilSample = MESSAGES_PER_SAMPLE;
            startNanos = System.nanoTime();
        }
    }

    /** It has reached the other end. */
    void pause() {
        if (timing) {
            startNanos -= System.nanoTime();
        }
    }

    /** It is on its way back from there. */
    void resume() {
        if (timing) {
            startNanos += System.nanoTime();
        }
    }

    void stop() {
        if (timing) {
            timing = false;
            nanosPerMessage.record(System.nanoTime() - startNanos);
        }
    }
}
