package io.github.rpcresources.spi;

import io.github.rpcresources.slots.RefusalReason;
import java.time.Duration;

/**
 * Where the instances of one app keep the balances of their callers' caps. Each balance grows by a second each second, up to
 * {@link #BURST}, and may fall below zero without limit.
 *
 * <p>It is used on background threads, and may block or throw.
 */
public interface CapStore {
    /** What a caller may save up, and has to begin with. */
    Duration BURST = Duration.ofSeconds(1);

    /**
     * A balance just after a change.
     *
     * @param spentMicros what all instances have taken from it so far. That count may start again at any time
     */
    record Reading(long balanceMicros, long spentMicros) {}

    /** Takes a positive amount from a balance, whether or not that has so much. */
    Reading spend(String caller, RefusalReason cap, long micros);

    /** Makes a balance full again. */
    void refill(String caller, RefusalReason cap);
}
