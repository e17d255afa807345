package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.CpuOptions;
import io.github.rpcresources.policy.internal.HeaderNames;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks and keeps what was set through {@link CpuOptions}. */
public final class CpuConfig implements CpuOptions {
    private boolean enabled = true;
    private Duration sampleInterval = Duration.ofMillis(40);
    private @Nullable String callerHeader;

    @Override
    @CanIgnoreReturnValue
    public CpuConfig enabled(boolean enabled) {
        this.enabled = enabled;
        return this;
    }

    public boolean enabled() {
        return enabled;
    }

    @Override
    @CanIgnoreReturnValue
    public CpuConfig sampleInterval(Duration interval) {
        if (interval.compareTo(Duration.ofMillis(1)) < 0 || interval.compareTo(Duration.ofSeconds(10)) > 0) {
            throw new IllegalArgumentException(
                    "sample interval must be from 1ms to 10s, such as 40ms, but was " + interval);
        }
        this.sampleInterval = interval;
        return this;
    }

    public Duration sampleInterval() {
        return sampleInterval;
    }

    @Override
    @CanIgnoreReturnValue
    public CpuConfig callerHeader(String header) {
        this.callerHeader = HeaderNames.textHeader(header);
        return this;
    }

    /** Returns the header that names callers, in lower case, if set. */
    public @Nullable String callerHeader() {
        return callerHeader;
    }
}
