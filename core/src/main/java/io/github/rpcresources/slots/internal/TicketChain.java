package io.github.rpcresources.slots.internal;

import org.jspecify.annotations.Nullable;

/**
 * Tickets whose wait has ended and that have yet to hear of it, first in, first out. They are linked through a field of
 * their own: a list that had to grow could fail just after a grant, and lose the slot. One thread uses a chain.
 */
final class TicketChain {
    private @Nullable Ticket first;
    private @Nullable Ticket last;

    boolean isEmpty() {
        return first == null;
    }

    void add(Ticket ticket) {
        if (last == null) {
            first = ticket;
        } else {
            last.nextInChain = ticket;
        }
        last = ticket;
    }

    @Nullable
    Ticket poll() {
        Ticket ticket = first;
        if (ticket != null) {
            first = ticket.nextInChain;
            last = first == null ? null : last;
            ticket.nextInChain = null;
        }
        return ticket;
    }
}
