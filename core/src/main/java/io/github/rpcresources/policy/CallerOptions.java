package io.github.rpcresources.policy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** Settings for one caller. Not for implementing. */
public interface CallerOptions {
    /** Sets the caller's fair share, relative to other callers' weights: 0.01 to 1000, by default 1. */
    @CanIgnoreReturnValue
    CallerOptions weight(double weight);
}
