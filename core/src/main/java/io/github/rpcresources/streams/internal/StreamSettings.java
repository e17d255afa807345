package io.github.rpcresources.streams.internal;

import static io.github.rpcresources.spi.settings.ValueType.SIZE;
import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static io.github.rpcresources.spi.settings.ValueType.TIME_WITH_UNIT;

import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import io.github.rpcresources.streams.StreamOptions;
import io.github.rpcresources.util.internal.DirectMemory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of streams.
 *
 * @param memoryLimitBytes null for a share of the direct memory
 * @param stallTimeout zero for none
 */
public record StreamSettings(boolean backpressure, @Nullable Long memoryLimitBytes, Duration stallTimeout) {
    private static final int DEFAULT_SHARE_OF_MEMORY = 4;

    public static final Section SECTION = Section.of("streams");

    static final Key<Boolean> BACKPRESSURE = SECTION.key("backpressure", SWITCH)
            .byDefault("false")
            .live()
            .means("Hold a sender to [its reader's pace](streams.md#backpressure), on served and outgoing streams");
    static final Key<Long> MEMORY_LIMIT = SECTION.key("memory-limit", SIZE.orUnlimited(Long.MAX_VALUE))
            .whenUnset("a quarter of the direct memory")
            .atLeast("1MB", "64MB")
            .live()
            .means(
                    "[Most that all streams may have unsent](streams.md#the-memory-limit). It ends none without backpressure");
    static final Key<Duration> STALL_TIMEOUT = SECTION.key("stall-timeout", TIME_WITH_UNIT)
            .byDefault("1m")
            .atLeast("0s", "30s")
            .live()
            .means(
                    "With backpressure, a stream that has bytes unsent and sends none for this long is ended. 0 means never");

    public static StreamSettings of(Settings settings) {
        Values values = settings.general();
        return new StreamSettings(values.get(BACKPRESSURE), values.given(MEMORY_LIMIT), values.get(STALL_TIMEOUT));
    }

    long effectiveMemoryLimitBytes() {
        return memoryLimitBytes != null ? memoryLimitBytes : DirectMemory.maxBytes() / DEFAULT_SHARE_OF_MEMORY;
    }

    public record Options(Values.Builder values) implements StreamOptions {
        @Override
        public StreamOptions backpressure(boolean value) {
            return set(BACKPRESSURE, value);
        }

        @Override
        public StreamOptions memoryLimitBytes(long value) {
            return set(MEMORY_LIMIT, value);
        }

        @Override
        public StreamOptions stallTimeout(Duration value) {
            return set(STALL_TIMEOUT, value);
        }

        private <T> StreamOptions set(Key<T> key, T value) {
            values.set(key, value);
            return this;
        }
    }
}
