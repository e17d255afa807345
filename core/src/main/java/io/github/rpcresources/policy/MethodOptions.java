package io.github.rpcresources.policy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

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
    default MethodOptions slot(SlotMode mode) {
        throw new UnsupportedOperationException("These options did not come from RpcResources.builder()");
    }
}
