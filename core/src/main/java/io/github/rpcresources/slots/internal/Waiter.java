package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.RefusalReason;
import java.util.Comparator;

/** One ticket's place in the queue. Guarded by the {@link QueueController}. */
final class Waiter implements FairLine.Element {
    /** Compares by difference, since the clock may overflow. */
    static final Comparator<Waiter> BY_EXPIRY = (a, b) -> a.expiresAtNanos == b.expiresAtNanos
            ? Long.compare(a.number, b.number)
            : Long.signum(a.expiresAtNanos - b.expiresAtNanos);

    private final Ticket ticket;
    private final WaitLine line;
    private final long number;
    private final long joinedAtNanos;
    private final long targetNanos;
    private final long allowedNanos;
    private final RefusalReason expiry;
    private long expiresAtNanos;

    /**
     * Makes a place that lasts until the max wait, or the last moment at which the ticket could start.
     *
     * @param number its position in the order of arrival
     */
    Waiter(Ticket ticket, WaitLine line, long number, PoolSettings settings, long now) {
        long runNanos = ticket.workload().quickRunNanos();
        this.ticket = ticket;
        this.line = line;
        this.number = number;
        this.joinedAtNanos = now;
        Share share = ticket.share();
        this.targetNanos =
                Math.max(settings.targetWaitNanos(), LastSlot.isLong(share) ? share.usualRunNanos() : runNanos);
        this.allowedNanos = Math.min(ticket.deadlineInNanos() - runNanos, settings.maxWaitNanos());
        this.expiry = allowedNanos < settings.maxWaitNanos() ? RefusalReason.DEADLINE : RefusalReason.MAX_WAIT;
        renew();
    }

    /**
     * Sets the end of the wait by what is known now. A ticket that may not be refused starts then, and so waits less. Call it only
     * while nothing holds the waiter in order of expiry.
     */
    void renew() {
        expiresAtNanos =
                joinedAtNanos + (ticket.mayBeRefused() ? allowedNanos : Math.min(allowedNanos, ticket.patienceNanos()));
    }

    @Override
    public Ticket ticket() {
        return ticket;
    }

    WaitLine line() {
        return line;
    }

    @Override
    public long number() {
        return number;
    }

    /** Returns the wait that is acceptable for good: CoDel's target, or one run if that is longer. */
    long targetNanos() {
        return targetNanos;
    }

    /** Returns the longest that it can wait. */
    long allowedNanos() {
        return allowedNanos;
    }

    long expiresAtNanos() {
        return expiresAtNanos;
    }

    /** Returns the refusal that it gets when it expires. */
    RefusalReason expiry() {
        return expiry;
    }

    long waitedNanos(long now) {
        return now - joinedAtNanos;
    }

    /** Returns whether it is in the last tenth of its wait. A queue that serves only such calls serves them too late. */
    boolean isAboutToBeRefused(long now) {
        return waitedNanos(now) > allowedNanos - allowedNanos / 10;
    }

    boolean isStale(long now) {
        return waitedNanos(now) > targetNanos;
    }
}
