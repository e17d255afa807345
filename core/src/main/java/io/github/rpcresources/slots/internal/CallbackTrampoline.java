package io.github.rpcresources.slots.internal;

import org.jspecify.annotations.Nullable;

/**
 * Tells tickets their outcome without overflowing the stack.
 *
 * <p>A callback may release its slot, which grants the next waiter, whose callback does the same, down the whole
 * queue. Past a small depth, announcements are therefore put off until the callback that caused them has returned.
 */
final class CallbackTrampoline {
    private static final int MAX_DEPTH = 8;

    /** Empty between announcements, so that nothing stays on the app's threads. */
    private static final ThreadLocal<@Nullable CallbackTrampoline> CURRENT = new ThreadLocal<>();

    private final TicketChain putOff = new TicketChain();
    private int depth;

    private CallbackTrampoline() {}

    static void announce(TicketChain tickets) {
        if (tickets.isEmpty()) {
            return;
        }
        CallbackTrampoline trampoline;
        try {
            trampoline = current();
        } catch (OutOfMemoryError noRoomForOne) {
            // A deep stack is only a risk, whereas a ticket that is not told keeps its slot for good.
            for (Ticket ticket = tickets.poll(); ticket != null; ticket = tickets.poll()) {
                ticket.announce();
            }
            return;
        }
        trampoline.run(tickets);
    }

    private static CallbackTrampoline current() {
        CallbackTrampoline trampoline = CURRENT.get();
        if (trampoline == null) {
            trampoline = new CallbackTrampoline();
            CURRENT.set(trampoline);
        }
        return trampoline;
    }

    private void run(TicketChain tickets) {
        if (depth == MAX_DEPTH) {
            for (Ticket ticket = tickets.poll(); ticket != null; ticket = tickets.poll()) {
                putOff.add(ticket);
            }
            return;
        }
        depth++;
        try {
            for (Ticket ticket = tickets.poll(); ticket != null; ticket = tickets.poll()) {
                for (Ticket next = ticket; next != null; next = putOff.poll()) {
                    next.announce();
                }
            }
        } finally {
            if (--depth == 0) {
                CURRENT.set(null);
            }
        }
    }
}
