package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/**
 * The call or task that some work is done for, whichever account pays for it. Any thread may call these methods, and
 * none of them blocks or throws.
 */
public interface Origin {
    /** Returns the priority that the work has now, or null if nothing has given it one. */
    @Nullable
    Priority givenPriority();

    /** Returns the call that the work is for, unless there is none or it has been closed. */
    @Nullable
    Origin openCall();

    /** Returns the call that the work is for, if there is one, whether or not it has been closed. */
    @Nullable
    Origin call();

    /** Returns false for a task that was submitted after its call's end, as to clean up, which nothing is to stop. */
    default boolean mayStopWithCall() {
        return true;
    }

    /** Returns false for a task that its call has handed on and is not waiting for, which outlives a cancel. */
    default boolean isPartOfCall() {
        return true;
    }
}
