package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.CpuOptions;
import io.github.rpcresources.policy.internal.HeaderNames;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's settings.
 *
 * @param callerHeader the header that names callers, in lower case, if set
 */
public record CpuSettings(
        boolean enabled, Duration sampleInterval, @Nullable String callerHeader, boolean followAsync) {

    public static final CpuSettings DEFAULTS = new CpuSettings(true, Duration.ofMillis(40), null, true);

    public static Builder builder() {
        return DEFAULTS.toBuilder();
    }

    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Checks each value as it is set. */
    public static final class Builder implements CpuOptions {
        private boolean enabled;
        private Duration sampleInterval;
        private @Nullable String callerHeader;
        private boolean followAsync;

        private Builder(CpuSettings from) {
            enabled = from.enabled;
            sampleInterval = from.sampleInterval;
            callerHeader = from.callerHeader;
            followAsync = from.followAsync;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder enabled(boolean enabled) {
            this.enabled = enabled;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder sampleInterval(Duration interval) {
            if (interval.compareTo(Duration.ofMillis(1)) < 0 || interval.compareTo(Duration.ofSeconds(10)) > 0) {
                throw new IllegalArgumentException(
                        "sample interval must be from 1ms to 10s, such as 40ms, but was " + interval);
            }
            this.sampleInterval = interval;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder callerHeader(String header) {
            this.callerHeader = HeaderNames.textHeader(header);
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder followAsync(boolean follow) {
            this.followAsync = follow;
            return this;
        }

        public CpuSettings build() {
            return new CpuSettings(enabled, sampleInterval, callerHeader, followAsync);
        }
    }
}
