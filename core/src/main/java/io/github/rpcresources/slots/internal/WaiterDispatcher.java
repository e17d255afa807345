package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.RefusalReason;

/**
 * Ends waits, with a slot or a refusal, as the {@link WaitQueue} and the {@link TurnQueue} choose. Each ticket whose wait
 * has ended goes into the chain given, for the {@link QueueController}, which guards this, to announce.
 */
final class WaiterDispatcher {
    private final WaitQueue queue;
    private final TurnQueue turns;
    private final FairShares shares;
    private final Occupancy occupancy;
    private final PoolStats stats;
    private boolean closed;

    WaiterDispatcher(WaitQueue queue, TurnQueue turns, FairShares shares, Occupancy occupancy, PoolStats stats) {
        this.queue = queue;
        this.turns = turns;
        this.shares = shares;
        this.occupancy = occupancy;
        this.stats = stats;
    }

    /** From now on, every wait counts as expired. */
    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    /** Refuses whoever can wait no longer, and hands out the free slots. */
    void advance(PoolRegime regime, long now, TicketChain decided) {
        shares.fadeIfDue(now);
        refuseExpired(regime, now, decided);
        queue.reviewOverload(occupancy.isShortOfThreads(), now);
        for (Waiter waiter = queue.nextToShed(now); waiter != null; waiter = queue.nextToShed(now)) {
            refuse(waiter, RefusalReason.OVERLOAD, regime, now, decided);
        }
        grantFreeSlots(regime, now, decided);
    }

    void refuseExpired(PoolRegime regime, long now, TicketChain decided) {
        for (Waiter waiter = queue.firstToExpire();
                waiter != null && (closed || now - waiter.expiresAtNanos() >= 0);
                waiter = queue.firstToExpire()) {
            if (closed || !queue.renew(waiter, now)) {
                refuse(waiter, closed ? RefusalReason.SHUTDOWN : waiter.expiry(), regime, now, decided);
            }
        }
    }

    void grantFreeSlots(PoolRegime regime, long now, TicketChain decided) {
        while (occupancy.inUse() < regime.slots()) {
            Waiter waiter = queue.next(now);
            if (turns.grantAheadOf(waiter, regime, now, decided)) {
                continue;
            }
            if (waiter == null) {
                return;
            }
            if (occupancy.takeForWaiter(waiter.line().methodLimit(), regime.slots())) {
                turns.noteGrantToCall(waiter, now);
                grant(waiter, now, decided);
            }
        }
    }

    void grantAll(long now, TicketChain decided) {
        for (Waiter waiter = queue.firstToExpire(); waiter != null; waiter = queue.firstToExpire()) {
            occupancy.takeForWaiterPastLimits(waiter.line().methodLimit());
            grant(waiter, now, decided);
        }
    }

    private void grant(Waiter waiter, long now, TicketChain decided) {
        queue.removeServed(waiter);
        stats.recordWait(waiter.waitedNanos(now), waiter.ticket().threadWait());
        shares.charge(waiter.ticket());
        waiter.ticket().grantAfter(waiter.waitedNanos(now), now);
        decided.add(waiter.ticket());
    }

    /** Ends a wait with a refusal or, if the waiter may not be refused, with a slot beyond its allowance. */
    void refuse(Waiter waiter, RefusalReason reason, PoolRegime regime, long now, TicketChain decided) {
        if (!waiter.ticket().mayBeRefused()
                && occupancy.takeForWaiter(waiter.line().methodLimit(), regime.slots())) {
            grant(waiter, now, decided);
            return;
        }
        stats.countRejected(waiter.ticket(), reason);
        waiter.line().countRefused();
        waiter.ticket().refuseAfter(leave(waiter, now), reason);
        decided.add(waiter.ticket());
    }

    /** Takes out a waiter that gets no slot, and returns how long it waited. */
    long leave(Waiter waiter, long now) {
        queue.remove(waiter);
        occupancy.removeWaiter();
        stats.recordWait(waiter.waitedNanos(now), waiter.ticket().threadWait());
        return waiter.waitedNanos(now);
    }
}
