package io.github.rpcresources.batching.internal;

import java.util.Locale;

/** What ended a batch. */
public enum FlushCause {
    /** The stream had nothing queued, so the message went at once. */
    ALONE,
    /** The next message did not fit. */
    FULL,
    /** The event loop got round to it. */
    TRANSPORT,
    /** The callback that was sending returned. */
    CALLBACK,
    /** An explicit batch began or ended. */
    EXPLICIT,
    /** A message that cannot be batched had to follow it. */
    BYPASS,
    /** The call closed. */
    CLOSE;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
