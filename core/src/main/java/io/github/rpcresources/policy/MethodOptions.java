package io.github.rpcresources.policy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/**
 * Settings for the RPC methods that one {@code match} selects. What is left unset comes from a wider match. Not for
 * implementing.
 */
public interface MethodOptions {
    /** Sets the priority with which these methods wait for a slot. The default is {@code NORMAL}. */
    @CanIgnoreReturnValue
    MethodOptions priority(Priority priority);

    /** Caps the slots that these methods hold together, inside the server's own limit. */
    @CanIgnoreReturnValue
    MethodOptions limit(int limit);

    /** Switches batching on or off for these methods, whatever the general setting is. */
    @CanIgnoreReturnValue
    MethodOptions batching(boolean batching);

    /** Sets for how long these methods' calls hold a slot. The default is {@code AUTO}. */
    @CanIgnoreReturnValue
    MethodOptions slot(SlotMode mode);

    /** Sets the longest deadline that these methods' calls get. A call that outlasts it ends in {@code DEADLINE_EXCEEDED}. */
    @CanIgnoreReturnValue
    MethodOptions timeout(Duration longest);

    /** Sets the CPU that one call may use, with the work that it hands on. Past it the call ends in {@code RESOURCE_EXHAUSTED}. */
    @CanIgnoreReturnValue
    MethodOptions maxCpu(Duration most);

    /**
     * Sets what becomes of the work of a call that has been cancelled or stopped. The default is {@code CHECKPOINT} with a
     * timeout or a CPU budget, and otherwise {@code CONTINUE}.
     */
    @CanIgnoreReturnValue
    MethodOptions onCancel(OnCancel action);
}
