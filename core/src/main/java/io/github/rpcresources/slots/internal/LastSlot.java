package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps long calls from holding every slot of a fixed limit, while a caller with short calls uses it too. Being first in
 * the queue is no use to that caller if no slot comes free in time. Guarded by the {@link QueueController}.
 */
final class LastSlot {
    /** The gap between these keeps callers that are much alike from costing each other a slot. */
    private static final long SHORT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long LONG_NANOS = 2 * SHORT_NANOS;

    /** The slot is kept for this long after a short call has come. */
    private static final long KEEP_NANOS = TimeUnit.SECONDS.toNanos(5);

    private @Nullable Share keptFor;
    private Priority priority = Priority.NORMAL;
    private long wantedAtNanos;

    /** The slots that will soon be free. While there is one, none need be kept. */
    private int briefHolders;

    private int longHolders;

    /** Call it for every arrival. A caller counts as having short calls until one of them has ended. */
    void noteArrival(Share share, Priority of, long now) {
        if (now - wantedAtNanos > KEEP_NANOS) {
            keptFor = null;
        }
        if (share.usualRunNanos() <= SHORT_NANOS && !isKeptAbove(of)) {
            keptFor = share;
            priority = of;
            wantedAtNanos = now;
        }
    }

    private boolean isKeptAbove(Priority other) {
        return isWanted() && priority.compareTo(other) < 0;
    }

    private boolean isWanted() {
        return keptFor != null && keptFor.usualRunNanos() <= SHORT_NANOS;
    }

    /** Long calls are never shut out altogether, and do not give way to less important ones. */
    boolean isKeptFromLongCallsOf(Priority of) {
        return longHolders > 0 && briefHolders == 0 && isWanted() && priority.compareTo(of) <= 0;
    }

    static boolean isLong(Share share) {
        return share.usualRunNanos() > LONG_NANOS;
    }

    void countHolder(Ticket ticket, int change) {
        if (ticket.holdsLong) {
            longHolders += change;
        } else {
            briefHolders += change;
        }
    }
}
