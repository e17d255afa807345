package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.RefusalReason;
import java.util.Comparator;

/**
 * One ticket's place in the queue.
 *
 * @param number its position in the order of arrival
 * @param patienceNanos the wait that is acceptable for good: CoDel's target, or one run if that is longer
 * @param expiry the refusal that it gets at {@code expiresAtNanos}
 */
record Waiter(
        Ticket ticket,
        WaitLine line,
        long number,
        long joinedAtNanos,
        long patienceNanos,
        long expiresAtNanos,
        RefusalReason expiry)
        implements FairLine.Element {

    /** Compares by difference, since the clock may overflow. */
    static final Comparator<Waiter> BY_EXPIRY = (a, b) -> a.expiresAtNanos == b.expiresAtNanos
            ? Long.compare(a.number, b.number)
            : Long.signum(a.expiresAtNanos - b.expiresAtNanos);

    long waitedNanos(long now) {
        return now - joinedAtNanos;
    }

    boolean isStale(long now) {
        return waitedNanos(now) > patienceNanos;
    }
}
