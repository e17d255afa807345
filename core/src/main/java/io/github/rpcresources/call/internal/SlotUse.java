package io.github.rpcresources.call.internal;

/** For how long a call keeps the slot that admits it. */
public enum SlotUse {
    /** Until it has closed and no callback is running. */
    WHOLE_CALL,
    /** For the callback that runs its handler. After that it counts as in use only while a callback runs. */
    FIRST_CALLBACK,
    /** The same, where that callback only opens a stream, and so tells the limit nothing about how long work takes. */
    OPENING_ONLY,
    /** Until the app has closed it and no callback is running, or until it has been abandoned after a cancel. */
    UNTIL_CLOSED,
    /** It takes none. */
    EXEMPT
}
