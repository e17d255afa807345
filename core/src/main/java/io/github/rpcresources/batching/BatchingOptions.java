package io.github.rpcresources.batching;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** Settings of batching, for calls and for streams. They cover servers and clients alike. Not for implementing. */
public interface BatchingOptions {
    /** Switches batching on for every streaming method that has no setting of its own. It is off by default, and {@link #calls} follows it. */
    @CanIgnoreReturnValue
    BatchingOptions enabled(boolean enabled);

    /**
     * Says whether calls are to share wake-ups, which is as {@link #enabled} by default. The starter then gives {@code
     * GrpcResources.batchingExecutor()} to a stack's servers and channels. Those that are built by hand must be given it.
     */
    @CanIgnoreReturnValue
    BatchingOptions calls(boolean enabled);

    /** Sets the size of a full batch: 256 B to 1 MB, by default 16 KB. Messages over half of it are sent alone. */
    @CanIgnoreReturnValue
    BatchingOptions maxBytes(long bytes);

    /** Sets how much a stream may read ahead of the app: up to 64 MB, by default 256 KB. Zero turns it off. */
    @CanIgnoreReturnValue
    BatchingOptions readAheadBytes(long bytes);

    /**
     * Sets how much all streams together may hold beyond what stock grpc-java would: at least 1 MB. The default is a
     * sixteenth of the heap, or of {@code -XX:MaxDirectMemorySize} if that is less. Past it, a stream behaves as stock.
     */
    @CanIgnoreReturnValue
    BatchingOptions memoryLimitBytes(long bytes);
}
