package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static io.github.rpcresources.spi.settings.ValueType.TEXT;
import static io.github.rpcresources.spi.settings.ValueType.TIME;

import io.github.rpcresources.cpu.CpuOptions;
import io.github.rpcresources.policy.internal.HeaderNames;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's settings.
 *
 * @param callerHeader the header that names callers, in lower case, if set
 */
public record CpuSettings(
        boolean enabled, Duration sampleInterval, @Nullable String callerHeader, boolean followAsync) {
    public static final Section SECTION = Section.of("cpu");

    public static final Key<Boolean> ENABLED = SECTION.key("enabled", SWITCH)
            .byDefault("true")
            .means("Charge CPU and allocation to methods and scopes. Task groups are measured regardless");

    static final Key<Duration> SAMPLE_INTERVAL = SECTION.key("sample-interval", TIME)
            .byDefault("40ms")
            .between("1ms", "10s", "40ms")
            .means("How often long callbacks and virtual threads are sampled");

    public static final Key<Boolean> FOLLOW_ASYNC = SECTION.key("follow-async", SWITCH)
            .byDefault("true")
            .means("A call's account and priority [follow it](async.md) through Reactor and Kotlin coroutines");

    public static final Key<String> CALLER_HEADER = SECTION.key("caller-header", TEXT)
            .checkedBy(HeaderNames::textHeader)
            .means("Request header that [names the caller](callers.md#naming-callers), unless a resolver does");

    public static CpuSettings of(Settings settings) {
        Values values = settings.general();
        return new CpuSettings(
                values.get(ENABLED),
                values.get(SAMPLE_INTERVAL),
                values.given(CALLER_HEADER),
                values.get(FOLLOW_ASYNC));
    }

    public record Options(Values.Builder values) implements CpuOptions {
        @Override
        public CpuOptions enabled(boolean value) {
            return set(ENABLED, value);
        }

        @Override
        public CpuOptions sampleInterval(Duration value) {
            return set(SAMPLE_INTERVAL, value);
        }

        @Override
        public CpuOptions followAsync(boolean value) {
            return set(FOLLOW_ASYNC, value);
        }

        @Override
        public CpuOptions callerHeader(String value) {
            return set(CALLER_HEADER, value);
        }

        private <T> CpuOptions set(Key<T> key, T value) {
            values.set(key, value);
            return this;
        }
    }
}
