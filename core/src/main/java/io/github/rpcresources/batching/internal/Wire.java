package io.github.rpcresources.batching.internal;

import java.io.InputStream;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One Netty stream, as far as batching needs it. It names none of grpc-java's internal types. */
interface Wire {
    Executor eventLoop();

    /** Returns the largest message that the stream lets out. */
    int outboundSizeLimit();

    /**
     * Sends whole frames in one buffer, after whatever the stream's framer holds, and tells tracers of each message.
     * It must not overlap any other write to the stream.
     */
    void write(byte[] frames, int from, int to);

    /** Lets an inbox take over from the stream's deframer, shortly, on the event loop. */
    void readInto(Function<Source, Inbox> inbox);

    /** The receiving half of the stream. Its methods are for the event loop, except where they say otherwise. */
    interface Source {
        Executor eventLoop();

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
        void announce(Supplier<@Nullable InputStream> messages);

        /** Returns whether the executor running the calling callback lets any thread {@link #announce}. */
        boolean isExecutorThreadSafe();

        /** Ends reading and frees what is unread. The call's closing callback may follow. */
        void finish();

        void fail(Throwable cause);
    }
}
