package io.github.rpcresources.util.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** A fixed action that can be set to run, any number of times. Its methods may be called under any lock. */
public interface Alarm {
    /** Has the action run once, after this delay at the latest. Returns false if the timer has been closed. */
    @CanIgnoreReturnValue
    boolean ringWithin(long delayNanos);

    /** Unsets the alarm. An action that is already on its way still runs. */
    void cancel();
}
