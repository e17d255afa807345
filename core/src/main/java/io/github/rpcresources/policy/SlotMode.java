package io.github.rpcresources.policy;

/** For how long a method's calls, or a route's requests, hold a slot. */
public enum SlotMode {
    /** A unary call until it closes or is cancelled, and a stream while one of its callbacks runs. */
    AUTO,

    /** They take no slot, so they never wait and are never refused. */
    NONE,

    /**
     * Until the handler closes the call, even if it is a stream or has been cancelled. This is for handlers that work on
     * other threads. After a cancel the slot comes back within {@code abandonAfter}, whatever the handler does.
     */
    UNTIL_CLOSED
}
