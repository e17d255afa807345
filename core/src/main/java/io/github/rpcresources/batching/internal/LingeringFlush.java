package io.github.rpcresources.batching.internal;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Lets the batch of a stream that is sending back to back grow for a moment. An event loop with a core to itself would
 * otherwise flush after a few messages, and both ends would pay for all those writes.
 *
 * <p>The loop's timers are too coarse for this, so the task goes to the back of the loop's queue again and again, which
 * holds up nothing else. It flushes as soon as the batch has stopped growing.
 */
final class LingeringFlush implements Runnable {
    /** Looking at the batch takes its cache line from the sender, so it is not done at every turn. */
    private static final long LOOK_EVERY_NANOS = 10_000;

    /** With the wait for the next look, this makes the 50 us that the manual promises. */
    private static final long LAST_LOOK_NANOS = 40_000;

    private final IntSupplier batchSize;
    private final Runnable flush;
    private final Executor eventLoop;
    private final LongSupplier nanoClock;
    private final long openedAtNanos;
    private long lookedAtNanos;
    private int seenSize;

    LingeringFlush(IntSupplier batchSize, Runnable flush, Executor eventLoop, LongSupplier nanoClock) {
        this.batchSize = batchSize;
        this.flush = flush;
        this.eventLoop = eventLoop;
        this.nanoClock = nanoClock;
        this.openedAtNanos = nanoClock.getAsLong();
        this.lookedAtNanos = openedAtNanos;
        this.seenSize = batchSize.getAsInt();
    }

    @Override
    public void run() {
        if (isDue(nanoClock.getAsLong())) {
            flush.run();
            return;
        }
        try {
            eventLoop.execute(this);
        } catch (RejectedExecutionException loopHasShutDown) {
            flush.run();
        }
    }

    private boolean isDue(long now) {
        if (now - lookedAtNanos < LOOK_EVERY_NANOS) {
            return false;
        }
        int before = seenSize;
        seenSize = batchSize.getAsInt();
        lookedAtNanos = now;
        return seenSize <= before || now - openedAtNanos >= LAST_LOOK_NANOS;
    }
}
