package io.github.rpcresources.batching;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** Settings of write batching and read-ahead. They cover servers and clients alike. */
public final class BatchingOptions {
    private static final int KB = 1024;

    private boolean enabled;
    private int maxBytes = 16 * KB;
    private int readAheadBytes = 256 * KB;

    /** Creates the default settings. */
    public BatchingOptions() {}

    /** Switches batching on for every streaming method that has no setting of its own. It is off by default. */
    @CanIgnoreReturnValue
    public BatchingOptions enabled(boolean enabled) {
        this.enabled = enabled;
        return this;
    }

    /** Returns whether methods are batched unless their own setting says otherwise. */
    public boolean enabled() {
        return enabled;
    }

    /** Sets the size of a full batch: 256 B to 1 MB, by default 16 KB. Messages over half of it are sent alone. */
    @CanIgnoreReturnValue
    public BatchingOptions maxBytes(long bytes) {
        if (bytes < 256 || bytes > KB * KB) {
            throw new IllegalArgumentException(
                    "a batch must hold from 256B to 1MB, such as 16KB, but was " + bytes + "B");
        }
        this.maxBytes = (int) bytes;
        return this;
    }

    /** Returns the size of a full batch. */
    public int maxBytes() {
        return maxBytes;
    }

    /** Sets how much a stream may read ahead of the app: up to 64 MB, by default 256 KB. Zero turns it off. */
    @CanIgnoreReturnValue
    public BatchingOptions readAheadBytes(long bytes) {
        if (bytes < 0 || bytes > 64 * KB * KB) {
            throw new IllegalArgumentException(
                    "read-ahead must be from 0 to 64MB, such as 256KB, but was " + bytes + "B");
        }
        this.readAheadBytes = (int) bytes;
        return this;
    }

    /** Returns how much a stream may read ahead of the app. */
    public int readAheadBytes() {
        return readAheadBytes;
    }
}
