package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.spi.settings.ValueType.SIZE;
import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.batching.BatchingOptions;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import io.github.rpcresources.util.internal.DirectMemory;
import org.jspecify.annotations.Nullable;

/**
 * Batching's settings.
 *
 * @param enabled whether streams are batched where no method's entry says otherwise
 * @param calls whether a stack's servers and channels are to get the batching executor. Only its value at startup counts
 * @param memoryLimitBytes null for a share of the process's memory
 */
public record BatchingSettings(
        boolean enabled,
        boolean calls,
        int maxBytes,
        int readAheadBytes,
        @Nullable Long memoryLimitBytes) {
    private static final int DEFAULT_SHARE_OF_MEMORY = 16;

    public static final Section SECTION = Section.of("batching");

    static final Key<Boolean> ENABLED = SECTION.key("enabled", SWITCH)
            .byDefault("false")
            .live()
            .means(
                    "Batch streams: sending and receiving, on servers and clients. At startup it is also the default of `batching.calls`");
    static final Key<Boolean> CALLS = SECTION.key("calls", SWITCH)
            .whenUnset("as `batching.enabled`")
            .means("[Calls that arrive together](batching.md#calls) share a thread's wake-up, on servers and clients");

    static final Key<Long> MAX_BYTES = SECTION.key("max-bytes", SIZE)
            .byDefault("16KB")
            .between("256B", "1MB", "16KB")
            .live()
            .means("Size of a full batch");

    static final Key<Long> READ_AHEAD = SECTION.key("read-ahead", SIZE)
            .byDefault("256KB")
            .between("0", "64MB", "256KB")
            .live()
            .means("How much each stream may read ahead of the app. 0 turns it off");

    static final Key<Long> MEMORY_LIMIT = SECTION.key("memory-limit", SIZE.orUnlimited(Long.MAX_VALUE))
            .whenUnset("a sixteenth of the heap")
            .atLeast("1MB", "64MB")
            .live()
            .means("[Most that all streams may hold](batching.md#memory) beyond what they would without batching");

    public static BatchingSettings of(Settings settings) {
        Values values = settings.general();
        return new BatchingSettings(
                values.get(ENABLED),
                requireNonNullElse(values.given(CALLS), values.get(ENABLED)),
                Math.toIntExact(values.get(MAX_BYTES)),
                Math.toIntExact(values.get(READ_AHEAD)),
                values.given(MEMORY_LIMIT));
    }

    /** Returns the limit that was set, or else a share of the heap or of direct memory: sends wait in the latter. */
    long effectiveMemoryLimitBytes() {
        return memoryLimitBytes != null
                ? memoryLimitBytes
                : Math.min(Runtime.getRuntime().maxMemory(), DirectMemory.maxBytes()) / DEFAULT_SHARE_OF_MEMORY;
    }

    public record Options(Values.Builder values) implements BatchingOptions {
        @Override
        public BatchingOptions enabled(boolean value) {
            return set(ENABLED, value);
        }

        @Override
        public BatchingOptions calls(boolean value) {
            return set(CALLS, value);
        }

        @Override
        public BatchingOptions maxBytes(long value) {
            return set(MAX_BYTES, value);
        }

        @Override
        public BatchingOptions readAheadBytes(long value) {
            return set(READ_AHEAD, value);
        }

        @Override
        public BatchingOptions memoryLimitBytes(long value) {
            return set(MEMORY_LIMIT, value);
        }

        private <T> BatchingOptions set(Key<T> key, T value) {
            values.set(key, value);
            return this;
        }
    }
}
