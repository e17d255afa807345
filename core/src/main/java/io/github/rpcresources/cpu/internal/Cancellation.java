package io.github.rpcresources.cpu.internal;

/** What came of asking to cancel a call. */
public enum Cancellation {
    DONE,
    NO_SUCH_CALL,
    NOT_AN_RPC,
    /** Its client has left already, and its method's work is never stopped. */
    WORK_GOES_ON
}
