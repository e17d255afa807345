package io.github.rpcresources.batching.internal;

import io.github.rpcresources.compat.internal.Frames;
import io.github.rpcresources.compat.internal.TransportStream;
import io.grpc.Status;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects one stream's outgoing messages into batches, and guarantees that each batch leaves.
 *
 * <p>As in Nagle's algorithm, a message that finds the stream with nothing queued goes out at once, the stock way.
 * Otherwise the event loop has work to do anyway, so the message opens a batch and asks the loop to flush it, and those
 * that follow meanwhile join it. Only a {@link WriteBatchScope} or a {@link LingeringFlush} puts that off.
 *
 * <p>A stream that is sending back to back opens a batch even with nothing queued. Its queue empties whenever the loop
 * catches up, and each message that then went alone would wake the loop again, for a write of its own.
 *
 * <p>One thread at a time sends, and any may flush. The monitor is held from sealing a batch until it is written, which
 * keeps batches in order. No marshaller runs under it, so the event loop never waits for the app.
 */
final class Outbox implements TransportStream.Writer {
    /** A stream whose last batch had this many messages is sending back to back. */
    private static final int MESSAGES_WORTH_LINGERING = 8;

    private static final String WRITE_FAILED = "A batch of messages could not be written";

    private final TransportStream transport;
    private final TransportStream.Sink sink;
    private final int maxBytes;
    private final SendAllowance allowance;
    private final StreamStats stats;
    private final LongSupplier nanoClock;

    /** The newest batch, until it has been written. While it is null, the sender has the sink to itself. */
    private final AtomicReference<@Nullable Batch> unwritten = new AtomicReference<>();

    /** Why a batch could not be written. The sender gets it with its next message, as it would have from the stock framer. */
    private volatile @Nullable Throwable failure;

    // Hints from the last write, so a stale one does no harm.
    private int lastBatchBytes;
    private boolean lastWasFull;
    private boolean backToBack;

    Outbox(
            TransportStream transport,
            TransportStream.Sink sink,
            int maxBytes,
            SendAllowance allowance,
            StreamStats stats,
            LongSupplier nanoClock) {
        this.transport = transport;
        this.sink = sink;
        this.maxBytes = maxBytes;
        this.allowance = allowance;
        this.stats = stats;
        this.nanoClock = nanoClock;
    }

    @Override
    public void beforeClose() {
        flush(FlushCause.CLOSE);
    }

    @Override
    public void send(InputStream message) {
        Throwable failed = failure;
        if (failed instanceof Error error) {
            throw error;
        } else if (failed != null) {
            throw (RuntimeException) failed;
        }
        int length = Batch.knownLength(message);
        if (sink.isCompressing()) {
            bypass(message, FallbackReason.COMPRESSED);
        } else if (length < 0) {
            bypass(message, FallbackReason.UNKNOWN_LENGTH);
        } else if (length > maxBytes / 2 || length > sink.sizeLimit()) {
            bypass(message, FallbackReason.LARGE);
        } else {
            pack(message, length);
        }
    }

    private void pack(InputStream message, int length) {
        WriteBatchScope hold = WriteBatchScope.current();
        Batch open = unwritten.get();
        if (open == null && hold == null && !backToBack && transport.queuedBytes() == 0) {
            sink.writeMessage(message);
            stats.countBatch(1, Frames.PREFIX_BYTES + length, FlushCause.ALONE);
        } else if (open == null || open.hold != hold || !open.hasRoomFor(length)) {
            if (open != null && open.size() > 0) {
                flush(open, open.hold == hold ? FlushCause.FULL : FlushCause.EXPLICIT);
            }
            openBatch(message, length, hold);
        } else if (!open.add(message, length)) {
            openBatch(open.missedMessage(), length, hold);
        }
    }

    private void openBatch(InputStream first, int length, @Nullable WriteBatchScope hold) {
        if (!allowance.allowsBatch()) {
            bypass(first, FallbackReason.MEMORY_LIMIT);
            return;
        }
        Batch batch = new Batch(Math.max(Frames.PREFIX_BYTES + length, lastBatchBytes), maxBytes, hold);
        batch.add(first, length);
        unwritten.set(batch);
        if (hold == null || !hold.keep(this)) {
            askEventLoopToFlush(batch);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    private void askEventLoopToFlush(Batch batch) {
        Runnable flush = () -> {
            if (batch.size() > 0) {
                flush(batch, FlushCause.TRANSPORT);
            }
        };
        try {
            if (backToBack) {
                // Giving way delays all that the loop serves, which pays only if the sender fills batches.
                Runnable giveWay = lastBatchBytes > maxBytes / 2 ? Thread::yield : () -> {};
                new LingeringFlush(batch::size, flush, giveWay, transport.eventLoop(), nanoClock).start();
            } else {
                transport.eventLoop().execute(flush);
            }
        } catch (RejectedExecutionException loopHasShutDown) {
            flush.run();
        }
    }

    private void bypass(InputStream message, FallbackReason why) {
        stats.countUnbatched(why);
        flush(FlushCause.BYPASS);
        sink.writeMessage(message);
    }

    /** Hands everything to the transport before returning, whether it is held or not. */
    void flush(FlushCause cause) {
        Batch open = unwritten.get();
        if (open != null) {
            flush(open, cause);
        }
    }

    void flushUnlessHeld(FlushCause cause) {
        Batch open = unwritten.get();
        if (open != null && open.hold == null) {
            flush(open, cause);
        }
    }

    private synchronized void flush(Batch batch, FlushCause cause) {
        int size = batch.seal();
        try {
            // Nobody would get it otherwise, and grpc-java 1.63.0 leaks a buffer written to a stream that is gone.
            if (size > 0 && !transport.isGone() && !sink.isClosed()) {
                int messages = Frames.count(batch.bytes(), size);
                notePace(messages, size, cause);
                stats.countBatch(messages, size, cause);
                allowance.beforeWrite(size);
                sink.writeFrames(batch.bytes(), size);
            }
        } catch (RuntimeException | Error e) {
            // Perhaps on the event loop, with no caller to tell. The call must not go on with a gap in it.
            failure = e;
            transport.cancel(Status.INTERNAL.withDescription(WRITE_FAILED).withCause(e));
            System.getLogger("io.github.rpcresources.batching")
                    .log(Level.ERROR, WRITE_FAILED + ", so its call was cancelled", e);
        } finally {
            unwritten.compareAndSet(batch, null);
        }
    }

    /** What a full batch left over may be short only because flow control has stopped its sender. */
    private void notePace(int messages, int size, FlushCause cause) {
        boolean many = messages >= MESSAGES_WORTH_LINGERING;
        if (many || !backToBack || !lastWasFull) {
            backToBack = many;
            lastBatchBytes = size;
        }
        lastWasFull = cause == FlushCause.FULL;
    }

    /**
     * The call has ended. If a client's requests are still queued behind its half-close, nobody will ever read them.
     * grpc-java resets a stream only before the half-close, and this one would keep both sides from shutting down.
     */
    void discardUnsent() {
        if (sink.isClosed() && transport.queuedBytes() > 0) {
            transport.cancel(Status.CANCELLED.withDescription("The call ended before all its requests were sent"));
        }
    }
}
