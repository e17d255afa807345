package io.github.rpcresources.streams.internal;

/** Why a sender that is ahead of its reader has to go on. */
public enum NotHeld {
    MAY_NOT_BLOCK("it is on an event loop, or on another thread that may not block"),
    NOT_THE_CALLS_WORK("it is outside the call's callbacks, and outside work that is bound to the call"),
    SERVES_OTHER_STREAMS("it also sends on other streams, which would have to wait with it"),
    PEER_MAY_SEND("it is in a callback of a bidirectional call whose peer can still send"),
    NOT_READING("the app is not reading the call's responses, which its server may be waiting to send"),
    HOLDS_UP_CALLBACKS(
            "its call's callbacks stopped while it waited, as they do if it has a lock or a thread that they need"),
    NO_THREAD_TO_SPARE("held senders may take no more than half of its executor's threads"),
    BEGAN_EARLIER("its call began before backpressure was switched on");

    private final String description;

    NotHeld(String description) {
        this.description = description;
    }

    String describe() {
        return description;
    }
}
