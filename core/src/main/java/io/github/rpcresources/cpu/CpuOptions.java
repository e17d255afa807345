package io.github.rpcresources.cpu;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/** Settings of the CPU ledger. Not for implementing. */
public interface CpuOptions {
    /** Switches the billing of RPCs and scopes on (the default) or off. Task groups are measured regardless. */
    @CanIgnoreReturnValue
    CpuOptions enabled(boolean enabled);

    /** Sets how often the sampler looks at long callbacks and virtual threads: 1 ms to 10 s, by default 40 ms. */
    @CanIgnoreReturnValue
    CpuOptions sampleInterval(Duration interval);

    /** Sets whether a call's account and priority follow it through Reactor and Kotlin coroutines. They do by default. */
    @CanIgnoreReturnValue
    CpuOptions followAsync(boolean follow);

    /** Names callers by this request header, unless a resolver names them. Unset by default. */
    @CanIgnoreReturnValue
    CpuOptions callerHeader(String header);
}
