package io.github.rpcresources.compat.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.grpc.Status;
import java.io.InputStream;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One Netty stream, as far as batching needs it. It names none of grpc-java's internal types. */
public interface TransportStream {
    int STOCK_READY_THRESHOLD = 32 * 1024;

    Executor eventLoop();

    /** Returns how many of the bytes that were written have not reached the socket yet. */
    int queuedBytes();

    /** Returns whether the transport is done with the stream. */
    boolean isGone();

    /**
     * Changes how much may be queued while the stream is ready, and returns whether it did. It does not if the threshold
     * is other than {@code from}, or if the stream is not ready now: its sender would never hear that it is again.
     */
    @CanIgnoreReturnValue
    boolean moveReadyThreshold(int from, int to);

    /** Resets the stream, unless it has closed. */
    void cancel(Status status);

    /** Puts a writer in place of the stream's framer. It must not overlap a write to the stream. */
    <W extends Writer> W writeThrough(Function<Sink, W> newWriter);

    /** Lets a reader take over from the stream's deframer, shortly, on the event loop. */
    <R extends Reader> R readInto(Function<Inbound, R> newReader);

    /** Is given what the stream's framer would have been, and writes it to a {@link Sink}. */
    interface Writer {
        /** Serialises the message before returning, and throws what the stock framer would. */
        void send(InputStream message);

        /** Writes all that it holds, since the sending half is about to close. */
        void beforeClose();
    }

    /** Is told what the stream's deframer would have been, and reads from an {@link Inbound}, on the event loop. */
    interface Reader {
        /** Adds to the app's demand. This alone may come from any thread. */
        void request(long count);

        /** Does whatever can be done with the bytes that have arrived. */
        void pump();

        /** The peer has sent everything. */
        void endOfStream();

        /** The stream is about to be reset for what it received. */
        void beforeFailure();

        /** The stream is being torn down. */
        void close();
    }

    /** The sending half of the stream. Its writes must not overlap. */
    interface Sink {
        /** Returns the largest message that the stream lets out. */
        int sizeLimit();

        boolean isCompressing();

        boolean isClosed();

        /** Sends one message the stock way. */
        void writeMessage(InputStream message);

        /** Sends whole frames in one buffer, and tells tracers of each message. */
        void writeFrames(byte[] frames, int length);
    }

    /** The receiving half of the stream. Its methods are for the event loop, except where they say otherwise. */
    interface Inbound {
        /** Runs a task later on the event loop, from any thread. If it throws, that fails the stream. */
        void execute(Runnable task);

        /** Returns the largest message that the stream lets in. */
        int sizeLimit();

        /** Returns how many bytes have arrived that neither {@link #read} nor the stock deframer has taken. */
        int unreadBytes();

        void read(byte[] into, int offset, int length);

        /** Reports whole frames to tracers and flow control, as the stock deframer would have. */
        void consumed(byte[] frames, int from, int to);

        /**
         * Has the stock deframer deliver the next message, or fail on it. It gets the given bytes, then
         * {@code moreBytes} of the unread ones, then whatever arrives until it is done.
         */
        void deliverOneTheStockWay(byte[] head, int from, int to, int moreBytes);

        boolean isStockBusy();

        /** Schedules a callback on the call's executor, which takes messages from the supplier until it gives null. */
        void scheduleDrain(Supplier<@Nullable InputStream> messages);

        /** Returns whether the executor running the calling callback lets any thread {@link #scheduleDrain}. */
        boolean isExecutorThreadSafe();

        /** Ends reading and frees what is unread. The call's closing callback may follow. */
        void finish();

        /** Has the event loop {@link #finish}, from any thread. */
        void finishShortly();
    }
}
