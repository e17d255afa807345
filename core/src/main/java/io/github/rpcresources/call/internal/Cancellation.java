package io.github.rpcresources.call.internal;

/** What came of asking to cancel a call. */
public enum Cancellation {
    DONE,
    NO_SUCH_CALL,
    NOT_AN_RPC,
    /** It is an RPC that has yet to get a thread, so nothing can close it. */
    NOT_STARTED,
    /** Its client has left already, and its method's work is never stopped. */
    WORK_GOES_ON
}
