package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.batching.BatchingOptions;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/**
 * Batching's settings.
 *
 * @param enabled whether streams are batched where no method rule says otherwise
 * @param memoryLimitBytes null for a share of the process's memory
 */
public record BatchingSettings(
        boolean enabled,
        int maxBytes,
        int readAheadBytes,
        @Nullable Long memoryLimitBytes) {

    private static final int KB = 1024;
    private static final int DEFAULT_SHARE_OF_MEMORY = 16;

    public static final BatchingSettings DEFAULTS = new BatchingSettings(false, 16 * KB, 256 * KB, null);

    public static Builder builder() {
        return DEFAULTS.toBuilder();
    }

    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Returns the limit that was set, or else a share of the heap or of direct memory: sends wait in the latter. */
    long effectiveMemoryLimitBytes() {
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

    /** Checks each value as it is set. */
    public static final class Builder implements BatchingOptions {
        private boolean enabled;
        private int maxBytes;
        private int readAheadBytes;
        private @Nullable Long memoryLimitBytes;

        private Builder(BatchingSettings from) {
            enabled = from.enabled;
            maxBytes = from.maxBytes;
            readAheadBytes = from.readAheadBytes;
            memoryLimitBytes = from.memoryLimitBytes;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder enabled(boolean enabled) {
            this.enabled = enabled;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder maxBytes(long bytes) {
            if (bytes < 256 || bytes > KB * KB) {
                throw new IllegalArgumentException(
                        "a batch must hold from 256B to 1MB, such as 16KB, but was " + bytes + "B");
            }
            this.maxBytes = (int) bytes;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder readAheadBytes(long bytes) {
            if (bytes < 0 || bytes > 64 * KB * KB) {
                throw new IllegalArgumentException(
                        "read-ahead must be from 0 to 64MB, such as 256KB, but was " + bytes + "B");
            }
            this.readAheadBytes = (int) bytes;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder memoryLimitBytes(long bytes) {
            if (bytes < KB * KB) {
                throw new IllegalArgumentException(
                        "the memory limit must be at least 1MB, such as 64MB, but was " + bytes + "B");
            }
            this.memoryLimitBytes = bytes;
            return this;
        }

        public BatchingSettings build() {
            return new BatchingSettings(enabled, maxBytes, readAheadBytes, memoryLimitBytes);
        }
    }
}
