package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.batching.BatchingOptions;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** Checks and keeps what was set through {@link BatchingOptions}. */
public final class BatchingConfig implements BatchingOptions {
    private static final int KB = 1024;
    private static final int DEFAULT_SHARE_OF_MEMORY = 16;

    private boolean enabled;
    private int maxBytes = 16 * KB;
    private int readAheadBytes = 256 * KB;
    private @Nullable Long memoryLimitBytes;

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

    @Override
    @CanIgnoreReturnValue
    public BatchingConfig memoryLimitBytes(long bytes) {
        if (bytes < KB * KB) {
            throw new IllegalArgumentException(
                    "the memory limit must be at least 1MB, such as 64MB, but was " + bytes + "B");
        }
        this.memoryLimitBytes = bytes;
        return this;
    }

    /** Returns the limit that was set, or else a share of the heap or of direct memory: sends wait in the latter. */
    public long memoryLimitBytes() {
        return memoryLimitBytes != null
                ? memoryLimitBytes
                : Math.min(Runtime.getRuntime().maxMemory(), maxDirectBytes()) / DEFAULT_SHARE_OF_MEMORY;
    }

    private static long maxDirectBytes() {
        try {
            long set =
                    Long.parseLong(ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class)
                            .getVMOption("MaxDirectMemorySize")
                            .getValue());
            return set > 0 ? set : Long.MAX_VALUE;
        } catch (RuntimeException | LinkageError notHotSpot) {
            return Long.MAX_VALUE;
        }
    }
}
