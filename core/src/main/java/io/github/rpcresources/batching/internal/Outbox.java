package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.InputStream;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects one stream's outgoing messages into batches, and guarantees that each batch leaves.
 *
 * <p>The first message into an empty outbox asks the event loop to flush. So nothing waits for company or a timer: an
 * idle loop sends one message at once, and a busy one finds a batch that has grown meanwhile. Only a {@link Hold} puts
 * the flush off.
 *
 * <p>The lock keeps batches whole and in order. The event loop never blocks on it, since the holder may be running the
 * app's marshaller: it leaves {@link #flushDue} set, and every holder looks at that after unlocking.
 */
@SuppressWarnings("GuardedBy") // The checker cannot follow tryLock.
final class Outbox {
    /** About as long as adding one small message takes. */
    private static final int SPINS = 50;

    private final int maxBytes;
    private final StreamStats stats;
    private final Consumer<Batch> transport;
    private final ReentrantLock lock = new ReentrantLock();

    /** Taken before {@link #lock} is released, so that batches reach the transport in the order they were filled. */
    private final ReentrantLock writing = new ReentrantLock();

    private final Runnable flushTask = this::flushForTransport;

    @GuardedBy("lock")
    private @Nullable Batch batch;

    @GuardedBy("lock")
    private @Nullable Hold heldBy;

    @GuardedBy("lock")
    private int lastBatchBytes;

    /** Whether a flush has been asked of the event loop and is still to be done. Written under the lock. */
    private volatile boolean flushAsked;

    private volatile boolean flushDue;

    Outbox(int maxBytes, StreamStats stats, Consumer<Batch> transport) {
        this.maxBytes = maxBytes;
        this.stats = stats;
        this.transport = transport;
    }

    /** Returns whether a message of this length may be added. If not, notes why and flushes, so that it can follow. */
    boolean accepts(int length, int sizeLimit) {
        if (length >= 0 && length <= maxBytes / 2 && length <= sizeLimit) {
            return true;
        }
        stats.note(length < 0 ? StockReason.UNKNOWN_LENGTH : StockReason.LARGE);
        stats.countUnbatched();
        flush(FlushCause.BYPASS);
        return false;
    }

    /** Serialises the message into the batch, and closes it. */
    void add(InputStream message, int length, Executor eventLoop) {
        boolean ask;
        lock.lock();
        try {
            Hold hold = Hold.current(); // Under the lock, or a hold could end and flush just before this add.

            if (hold != heldBy) {
                emit(FlushCause.EXPLICIT);
                heldBy = hold != null && hold.keep(this) ? hold : null;
            }
            batchWithRoomFor(length).add(message, length);
            ask = heldBy == null && !flushAsked;
            if (ask) {
                flushAsked = true;
            }
        } finally {
            unlock();
        }
        if (ask) {
            try {
                eventLoop.execute(flushTask);
            } catch (RejectedExecutionException loopHasShutDown) {
                flushForTransport();
            }
        }
    }

    @GuardedBy("lock")
    private Batch batchWithRoomFor(int length) {
        if (batch != null && !batch.hasRoomFor(length)) {
            emit(FlushCause.FULL);
        }
        if (batch == null) {
            batch = new Batch(Math.max(Frames.PREFIX_BYTES + length, lastBatchBytes), maxBytes);
        }
        return batch;
    }

    /** Hands everything to the transport before returning, whether it is held or not. */
    void flush(FlushCause cause) {
        lock.lock();
        try {
            emit(cause);
        } finally {
            unlock();
        }
    }

    /** Flushes what is waiting for the event loop, if anything, and leaves held messages alone. */
    void flushUnlessHeld(FlushCause cause) {
        if (flushAsked || writing.isLocked()) {
            lock.lock();
            try {
                if (heldBy == null) {
                    emit(cause);
                }
            } finally {
                unlock();
            }
        }
    }

    private void flushForTransport() {
        for (int spins = 0; spins < SPINS && lock.isLocked(); spins++) {
            Thread.onSpinWait();
        }
        flushDue = true;
        flushIfDue();
    }

    private void unlock() {
        lock.unlock();
        flushIfDue();
    }

    /** Takes the batch under the lock but writes it outside, so that the sender can go on with the next one. */
    private void flushIfDue() {
        while (flushDue && !lock.isHeldByCurrentThread() && lock.tryLock()) {
            Batch ready = heldBy == null ? takeBatch() : null;
            writing.lock();
            flushDue = false;
            flushAsked = false;
            lock.unlock();
            write(ready, FlushCause.TRANSPORT);
        }
    }

    @GuardedBy("lock")
    private void emit(FlushCause cause) {
        writing.lock();
        write(takeBatch(), cause);
    }

    @GuardedBy("lock")
    private @Nullable Batch takeBatch() {
        Batch ready = batch;
        batch = null;
        lastBatchBytes = ready == null ? lastBatchBytes : ready.size();
        return ready;
    }

    /** Writes the batch, if there is one, and releases {@link #writing}. */
    private void write(@Nullable Batch ready, FlushCause cause) {
        try {
            if (ready != null && ready.messages() > 0) {
                stats.countBatch(ready, cause);
                transport.accept(ready);
            }
        } finally {
            writing.unlock();
        }
    }
}
