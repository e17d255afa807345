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
    default MethodOptions slot(SlotMode mode) {
        throw new UnsupportedOperationException("These options did not come from RpcResources.builder()");
    }

    /** Sets the longest deadline that these methods' calls get. A call that outlasts it ends in {@code DEADLINE_EXCEEDED}. */
    @CanIgnoreReturnValue
    default MethodOptions timeout(Duration longest) {
        throw new UnsupportedOperationException("These options did not come from RpcResources.builder()");
    }

    /** Sets the CPU that one call may use, with the work that it hands on. Past it the call ends in {@code RESOURCE_EXHAUSTED}. */
    @CanIgnoreReturnValue
    default MethodOptions maxCpu(Duration most) {
        throw new UnsupportedOperationException("These options did not come from RpcResources.builder()");
    }

    /**
     * Sets what becomes of the work of a call that has been cancelled or stopped. The default is {@code CHECKPOINT} with a
     * timeout or a CPU budget, and otherwise {@code CONTINUE}.
     */
    @CanIgnoreReturnValue
    default MethodOptions onCancel(OnCancel action) {
        throw new UnsupportedOperationException("These options did not come from RpcResources.builder()");
    }
}
