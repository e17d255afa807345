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
 *
 * <p>Where cores are short, the loop often takes the core of the sender that woke it, and then no batch can grow. Each
 * message would wake the loop for a write of its own, until the scheduler found that the loop had had its share. So a loop
 * that finds its sender still waking it gives way once, which leaves things as if it had waited for a core.
 */
final class LingeringFlush implements Runnable {
    /** Looking at the batch takes its cache line from the sender, so it is not done at every turn. */
    private static final long LOOK_EVERY_NANOS = 10_000;

    /** With the wait for the next look, this makes the 50 us that the manual promises. */
    private static final long LAST_LOOK_NANOS = 40_000;

    private final IntSupplier batchSize;
    private final Runnable flush;
    private final Runnable giveWay;
    private final Executor eventLoop;
    private final LongSupplier nanoClock;
    private final long openedAtNanos;
    private long lookedAtNanos;
    private int seenSize;
    private volatile boolean senderWentOn;

    LingeringFlush(
            IntSupplier batchSize, Runnable flush, Runnable giveWay, Executor eventLoop, LongSupplier nanoClock) {
        this.batchSize = batchSize;
        this.flush = flush;
        this.giveWay = giveWay;
        this.eventLoop = eventLoop;
        this.nanoClock = nanoClock;
        this.openedAtNanos = nanoClock.getAsLong();
        this.lookedAtNanos = openedAtNanos;
        this.seenSize = batchSize.getAsInt();
    }

    /** Hands this to the loop, from the sender's thread. It throws if the loop has shut down. */
    void start() {
        eventLoop.execute(this);
        senderWentOn = true;
    }

    @Override
    public void run() {
        if (isDue(nanoClock.getAsLong())) {
            if (!senderWentOn) {
                giveWay.run();
            }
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
