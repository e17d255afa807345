package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.batching.BatchingOptions;

/** Checks and keeps what was set through {@link BatchingOptions}. */
public final class BatchingConfig implements BatchingOptions {
    private static final int KB = 1024;

    private boolean enabled;
    private int maxBytes = 16 * KB;
    private int readAheadBytes = 256 * KB;

    @Override
    @CanIgnoreReturnValue
    public BatchingConfig enabled(boolean enabled) {
        this.enabled = enabled;
        return this;
    }

    public boolean enabled() {
        return enabled;
    }

    @Override
    @CanIgnoreReturnValue
    public BatchingConfig maxBytes(long bytes) {
        if (bytes < 256 || bytes > KB * KB) {
            throw new IllegalArgumentException(
                    "a batch must hold from 256B to 1MB, such as 16KB, but was " + bytes + "B");
        }
        this.maxBytes = (int) bytes;
        return this;
    }

    public int maxBytes() {
        return maxBytes;
    }

    @Override
    @CanIgnoreReturnValue
    public BatchingConfig readAheadBytes(long bytes) {
        if (bytes < 0 || bytes > 64 * KB * KB) {
            throw new IllegalArgumentException(
                    "read-ahead must be from 0 to 64MB, such as 256KB, but was " + bytes + "B");
        }
        this.readAheadBytes = (int) bytes;
        return this;
    }

    public int readAheadBytes() {
        return readAheadBytes;
    }
}
