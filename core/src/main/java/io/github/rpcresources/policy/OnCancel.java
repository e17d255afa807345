package io.github.rpcresources.policy;

/** What becomes of a call's work once the call has been cancelled, has timed out or has overspent. */
public enum OnCancel {
    /** The work goes on, as it would without this library. */
    CONTINUE,
    /** {@code Tasks.checkpoint()} throws in the call's handler, and in its tasks even if it does not wait for them. Nothing is interrupted. */
    CHECKPOINT
}
