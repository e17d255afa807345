package io.github.rpcresources.cpu.internal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * What one method, or all client calls together, gave the event loops to carry, and the CPU put down to it for that.
 */
public final class TrafficCounters {
    // The fixed costs of a call and of a message, as rough equivalents in bytes. Only ratios between methods matter.
    private static final long PER_CALL = 16_384;
    private static final long PER_MESSAGE = 1024;

    private final LongAdder calls = new LongAdder();
    private final LongAdder messages = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final AtomicLong estimatedNanos = new AtomicLong();

    // Touched only under the lock of the one EventLoopAccounting that shares out to this.
    private long sharedLoad;
    private long newLoad;

    public void countCall() {
        calls.increment();
    }

    /** Counts one message of {@code wireBytes}, which is negative when unknown. */
    public void countMessage(long wireBytes) {
        messages.increment();
        bytes.add(Math.max(0, wireBytes));
    }

    public void countMessages(int count, long wireBytes) {
        messages.add(count);
        bytes.add(wireBytes);
    }

    public long calls() {
        return calls.sum();
    }

    public long messages() {
        return messages.sum();
    }

    public long bytes() {
        return bytes.sum();
    }

    public long estimatedNanos() {
        return estimatedNanos.get();
    }

    long takeNewLoad() {
        newLoad = calls() * PER_CALL + messages() * PER_MESSAGE + bytes() - sharedLoad;
        sharedLoad += newLoad;
        return newLoad;
    }

    void chargeNewLoad(double nanosPerUnit) {
        estimatedNanos.addAndGet((long) (newLoad * nanosPerUnit));
    }
}
