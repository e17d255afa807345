package io.github.rpcresources.slots.internal;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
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

    private final Queue<Ticket> putOff = new ArrayDeque<>(0);
    private int depth;

    private CallbackTrampoline() {}

    static void announce(List<Ticket> tickets) {
        if (tickets.isEmpty()) {
            return;
        }
        CallbackTrampoline announcer = CURRENT.get();
        if (announcer == null) {
            announcer = new CallbackTrampoline();
            CURRENT.set(announcer);
        }
        announcer.run(tickets);
    }

    private void run(List<Ticket> tickets) {
        if (depth == MAX_DEPTH) {
            putOff.addAll(tickets);
            return;
        }
        depth++;
        try {
            for (Ticket ticket : tickets) {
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
