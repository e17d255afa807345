package io.github.rpcresources.cpu;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.internal.HeaderNames;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Settings of the CPU ledger. */
public final class CpuOptions {
    private boolean enabled = true;
    private Duration sampleInterval = Duration.ofMillis(40);
    private @Nullable String callerHeader;

    /** Creates the default settings. */
    public CpuOptions() {}

    /** Switches the billing of RPCs and scopes on (the default) or off. Task groups are measured regardless. */
    @CanIgnoreReturnValue
    public CpuOptions enabled(boolean enabled) {
        this.enabled = enabled;
        return this;
    }

    /** Returns whether RPCs and scopes are billed. */
    public boolean enabled() {
        return enabled;
    }

    /** Sets how often the sampler looks at long callbacks and virtual threads: 1 ms to 10 s, by default 40 ms. */
    @CanIgnoreReturnValue
    public CpuOptions sampleInterval(Duration interval) {
        if (interval.compareTo(Duration.ofMillis(1)) < 0 || interval.compareTo(Duration.ofSeconds(10)) > 0) {
            throw new IllegalArgumentException(
                    "sample interval must be from 1ms to 10s, such as 40ms, but was " + interval);
        }
        this.sampleInterval = interval;
        return this;
    }

    /** Returns the sampler's period. */
    public Duration sampleInterval() {
        return sampleInterval;
    }

    /** Also bills the heaviest callers, as named by this request header. Unset by default. */
    @CanIgnoreReturnValue
    public CpuOptions callerHeader(String header) {
        this.callerHeader = HeaderNames.textHeader(header);
        return this;
    }

    /** Returns the header that names callers, in lower case, if set. */
    public @Nullable String callerHeader() {
        return callerHeader;
    }
}
