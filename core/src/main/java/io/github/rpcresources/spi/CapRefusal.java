package io.github.rpcresources.spi;

import io.github.rpcresources.slots.RefusalReason;
import java.util.concurrent.TimeUnit;

/**
 * Why a new call is turned away, although the server may have room.
 *
 * @param reason the cap that its caller is past
 * @param key the property that sets that cap
 * @param retryAfterNanos how long it will be until the caller is within that cap again, unless it uses more meanwhile
 */
public record CapRefusal(RefusalReason reason, String key, long retryAfterNanos) {
    /** Returns what the client is told. */
    public String describe() {
        return "The caller is over its " + reason.key() + ". Retry in " + retryAfterMillis() + " ms";
    }

    /** Returns the time to retry after, rounded up. */
    public long retryAfterMillis() {
        return TimeUnit.NANOSECONDS.toMillis(retryAfterNanos) + 1;
    }
}
