package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.limit.Limit;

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
        queue.reviewOverload(regime.limit().mayRefuse() || occupancy.isShortOfThreads(), now);
        for (Waiter waiter = queue.nextToShed(now); waiter != null; waiter = queue.nextToShed(now)) {
            shed(waiter, regime, now, decided);
        }
        grantFreeSlots(regime, now, decided);
    }

    void refuseExpired(PoolRegime regime, long now, TicketChain decided) {
        for (Waiter waiter = queue.firstToExpire();
                waiter != null && (closed || now - waiter.expiresAtNanos() >= 0);
                waiter = queue.firstToExpire()) {
            refuse(waiter, closed ? RefusalReason.SHUTDOWN : waiter.expiry(), regime, now, decided);
        }
    }

    boolean hasRoomForCritical(PoolRegime regime) {
        return occupancy.critical() < regime.limit().criticalSlots();
    }

    void grantFreeSlots(PoolRegime regime, long now, TicketChain decided) {
        for (Waiter waiter = queue.nextCritical(now);
                waiter != null && hasRoomForCritical(regime);
                waiter = queue.nextCritical(now)) {
            if (occupancy.takeForWaiter(waiter.line().methodLimit(), Limit.NONE)) {
                grant(waiter, now, decided);
            }
        }
        while (occupancy.inUse() < regime.slots()) {
            Waiter waiter = queue.next(now);
            if (turns.grantAheadOf(waiter, regime, now, decided)) {
                continue;
            }
            if (waiter == null || waiter.ticket().lacksThread()) {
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

    void shed(Waiter waiter, PoolRegime regime, long now, TicketChain decided) {
        waiter.line().overload().countShed();
        refuse(waiter, RefusalReason.OVERLOAD, regime, now, decided);
    }

    /** Ends a wait with a refusal or, if the pool's limit may not refuse, with a slot beyond that limit. */
    void refuse(Waiter waiter, RefusalReason reason, PoolRegime regime, long now, TicketChain decided) {
        boolean mayRefuse = regime.limit().mayRefuse() || waiter.ticket().isShortOfThreads();
        if (!mayRefuse && occupancy.takeForWaiter(waiter.line().methodLimit(), Limit.NONE)) {
            grant(waiter, now, decided);
            return;
        }
        stats.countRejected(reason);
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
