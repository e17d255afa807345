package io.github.rpcresources.cpu.internal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * How much work one method, or all client calls together, gave the event loops, and the CPU put down to it for that.
 *
 * <p>Load is counted in bytes, with a rough byte equivalent for the fixed cost of a call and of a message. Only the
 * ratios between methods matter.
 */
public final class TransportLoad {
    private static final long PER_CALL = 16_384;
    private static final long PER_MESSAGE = 1024;

    private final LongAdder load = new LongAdder();
    private final AtomicLong estimatedNanos = new AtomicLong();

    // Touched only under the lock of the one Transport that shares out to this.
    private long sharedLoad;
    private long newLoad;

    TransportLoad() {}

    public void countCall() {
        load.add(PER_CALL);
    }

    /** Counts one message of {@code wireBytes}, which is negative when unknown. */
    public void countMessage(long wireBytes) {
        load.add(PER_MESSAGE + Math.max(0, wireBytes));
    }

    public long estimatedNanos() {
        return estimatedNanos.get();
    }

    long takeNewLoad() {
        newLoad = load.sum() - sharedLoad;
        sharedLoad += newLoad;
        return newLoad;
    }

    void chargeNewLoad(double nanosPerUnit) {
        estimatedNanos.addAndGet((long) (newLoad * nanosPerUnit));
    }
}
