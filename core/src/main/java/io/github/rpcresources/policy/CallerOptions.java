package io.github.rpcresources.policy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.CpuLimit;

/** Settings for one caller. Not for implementing. */
public interface CallerOptions {
    /** Sets the caller's fair share, relative to other callers' weights: 0.01 to 1000, by default 1. */
    @CanIgnoreReturnValue
    CallerOptions weight(double weight);

    /** Sets the most CPU that the caller may use, even while there is room. By default it is unlimited. */
    @CanIgnoreReturnValue
    CallerOptions cpuLimit(CpuLimit limit);

    /** Sets the most calls that the caller may make, where each message of a stream that it sends counts as one. By default it is unlimited. */
    @CanIgnoreReturnValue
    CallerOptions callsPerSecond(double calls);
}
