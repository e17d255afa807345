package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.limit.Allowance;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an arrival gets a slot, a place in the queue or a refusal. The {@link QueueController} guards this,
 * and has served the queue just before.
 */
final class ArrivalPolicy {
    private final WaitQueue queue;
    private final WaiterDispatcher dispatcher;
    private final FairShares shares;
    private final Occupancy occupancy;
    private final PoolStats stats;

    ArrivalPolicy(
            WaitQueue queue, WaiterDispatcher dispatcher, FairShares shares, Occupancy occupancy, PoolStats stats) {
        this.queue = queue;
        this.dispatcher = dispatcher;
        this.shares = shares;
        this.occupancy = occupancy;
        this.stats = stats;
    }

    Ticket.Outcome decide(Ticket ticket, boolean willWait, PoolRegime regime, long now, TicketChain decided) {
        MethodLimit methodLimit = ticket.workload().methodLimit();
        shares.enrol(ticket, now);
        WaitLine known = queue.find(ticket.caps(), ticket.queuePriority(), ticket.share());
        if (known != null) {
            known.overload().countArrived();
        }
        boolean allowed = ticket.caps().allowanceAdmits(ticket.queuePriority(), queue.isOutranked(ticket));
        noteWhatIsFull(ticket.caps(), allowed, regime, now);
        if (!regime.settings().enforce()) {
            // A dry run began while the ticket was on its way here.
            occupancy.take(methodLimit);
            return grantAtOnce(ticket, now);
        }
        if (ticket.deadlineInNanos() == 0) {
            return refuseAtOnce(ticket, RefusalReason.DEADLINE);
        }
        if (willWait && ticket.givesUpThread(hasRoomFor(ticket))) {
            RefusalReason reason = makeRoom(ticket, regime, now, decided);
            return reason != null ? refuseAtOnce(ticket, reason) : enqueue(ticket, now);
        }
        if (allowed
                && !ticket.mustLeaveLastSlot()
                && queue.next(now) == null
                && occupancy.takePastWaiters(methodLimit, regime.slots())) {
            return grantAtOnce(ticket, now);
        }
        if (!ticket.mayBeRefused()
                && !(willWait && canWaitUnharmed(ticket, regime))
                && occupancy.takePastWaiters(methodLimit, regime.slots())) {
            return grantAtOnce(ticket, now);
        }
        RefusalReason reason = willWait ? makeRoom(ticket, regime, now, decided) : RefusalReason.NO_FREE_SLOT;
        return reason != null ? refuseAtOnce(ticket, reason) : enqueue(ticket, now);
    }

    /** Refuses, and counts as an arrival, a call that overload would shed. Otherwise the call is expected. */
    boolean shedsEarly(
            Workload workload, Priority priority, @Nullable CallerAccount caller, PoolRegime regime, long now) {
        Caps caps = workload.capsUnder(regime.settings());
        Share share = shares.shareOf(caller, priority);
        if (dispatcher.isClosed() || !queue.mayShed(caps, priority, share)) {
            return false;
        }
        WaitLine line = queue.lineOf(caps, priority, share);
        boolean allowed = caps.allowanceAdmits(priority, queue.isOutranked(priority, share));
        int freeSlots = occupancy.isShortOfThreads() ? 0 : caps.freeSlots(regime.slots() - occupancy.inUse());
        if (queue.shedsArrivalTo(line, share, regime.slots()) && noteWhatIsFull(caps, allowed, regime, now)) {
            line.overload().countOffered();
        } else if (!line.expectsEnoughFor(share, freeSlots, regime.slots())) {
            line.overload().countExpected();
            return false;
        }
        line.countRefused();
        stats.recordWithoutWait(occupancy.depth(), ThreadWait.NONE);
        stats.countRejected(RefusalReason.OVERLOAD, stats.keyThatHolds(caps));
        workload.countDemandOf(caller);
        return true;
    }

    /** Returns whether the pool, the allowance or the method limit is full and may refuse, and counts which. */
    @CanIgnoreReturnValue
    private boolean noteWhatIsFull(Caps caps, boolean allowed, PoolRegime regime, long now) {
        Allowance allowance = caps.allowance();
        if (allowance != null && !allowed) {
            allowance.countHeldBack(now);
        }
        if (allowance == null ? occupancy.inUse() >= regime.slots() : !allowed && allowance.mayRefuse()) {
            stats.countFoundFull();
            return true;
        }
        MethodLimit methodLimit = caps.methodLimit();
        if (methodLimit != null && !methodLimit.hasRoom()) {
            methodLimit.countFoundFull();
            return true;
        }
        return false;
    }

    private boolean hasRoomFor(Ticket ticket) {
        return !dispatcher.isClosed() && queue.hasRoomFor(ticket, queue.capacity());
    }

    private boolean canWaitUnharmed(Ticket ticket, PoolRegime regime) {
        return hasRoomFor(ticket)
                && ticket.deadlineInNanos() > ticket.workload().quickRunNanos()
                && ticket.patienceNanos() > 0
                && !queue.shedsArrivalTo(queue.lineOf(ticket), ticket.share(), regime.slots());
    }

    /** Returns why the ticket may not wait, or null once the queue has room for it. */
    private @Nullable RefusalReason makeRoom(Ticket ticket, PoolRegime regime, long now, TicketChain decided) {
        if (dispatcher.isClosed()) {
            return RefusalReason.SHUTDOWN;
        }
        if (ticket.deadlineInNanos() <= ticket.workload().quickRunNanos()) {
            ticket.workload().doubtQuickRun();
            return RefusalReason.DEADLINE;
        }
        WaitLine line = queue.lineOf(ticket);
        line.overload().countOffered();
        if (queue.shedsArrivalTo(line, ticket.share(), regime.slots())) {
            line.countRefused();
            return RefusalReason.OVERLOAD;
        }
        Waiter displaced = line.displacedBy(ticket.share(), regime.slots());
        if (displaced != null) {
            dispatcher.refuse(displaced, RefusalReason.OVERLOAD, regime, now, decided);
        }
        WaitQueue.Capacity capacity = queue.capacity();
        while (!queue.hasRoomFor(ticket, capacity)) {
            Waiter victim = queue.victimFor(ticket, capacity);
            if (victim == null) {
                line.countRefused();
                return RefusalReason.QUEUE_FULL;
            }
            dispatcher.refuse(victim, RefusalReason.EVICTED, regime, now, decided);
        }
        return null;
    }

    private Ticket.Outcome enqueue(Ticket ticket, long now) {
        ticket.countDemand();
        shares.noteWait(ticket, now);
        Waiter waiter = queue.placeFor(ticket, now);
        queue.add(waiter);
        if (!ticket.startWaiting(waiter)) {
            queue.remove(waiter);
            return finishedFirst();
        }
        occupancy.addWaiter();
        stats.countWaited();
        return Ticket.Outcome.QUEUED;
    }

    private Ticket.Outcome grantAtOnce(Ticket ticket, long now) {
        if (ticket.grantAtOnce(true, now)) {
            shares.charge(ticket);
            return Ticket.Outcome.GRANTED;
        }
        occupancy.giveBack(ticket.workload().methodLimit());
        return finishedFirst();
    }

    private Ticket.Outcome finishedFirst() {
        stats.waitNanos().record(0);
        return Ticket.Outcome.QUEUED;
    }

    private Ticket.Outcome refuseAtOnce(Ticket ticket, RefusalReason reason) {
        stats.countRejected(ticket, reason);
        ticket.countDemand();
        ticket.refuseAtOnce(reason);
        return Ticket.Outcome.REFUSED;
    }
}
