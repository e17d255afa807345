package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.internal.limit.Limit;
import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Recovery;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where arrivals go when no slot is plainly free: it queues, grants and refuses them.
 *
 * <p>This object's monitor guards the queue, and every change of a ticket out of waiting. Outcomes are collected under
 * it and announced after it. The room has no thread: it moves when somebody arrives or releases, and when its alarm
 * rings, which is set for as long as anybody waits.
 *
 * <p>A full heap may cut any pass short, but only between one waiter and the next: a waiter joins after all that it
 * needs has been allocated, and leaves with no allocation. What was decided until then is still announced.
 */
final class QueueController {
    /** Overload and a stalled limit must be noticed even when nobody arrives or leaves. */
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final Recovery RECOVERY =
            new Recovery(SlotPool.class, "A pool could not serve its queue, and will try again");

    private final Occupancy occupancy;
    private final PoolStats stats;
    private final Clocks clocks;

    @GuardedBy("this")
    private final WaitQueue queue;

    @GuardedBy("this")
    private final TurnQueue turns;

    /** The tickets that a full heap kept from hearing their outcome. */
    @GuardedBy("this")
    private final TicketChain untold = new TicketChain();

    private final Alarm alarm;

    @GuardedBy("this")
    private boolean closed;

    /** Written under the lock, so that it stands still for whoever holds that. */
    private volatile PoolRegime regime;

    QueueController(PoolRegime regime, Occupancy occupancy, PoolStats stats, Clocks clocks, AlarmTimer timer) {
        this.regime = regime;
        this.occupancy = occupancy;
        this.stats = stats;
        this.clocks = clocks;
        this.queue = new WaitQueue(regime.settings());
        this.turns = new TurnQueue(occupancy, clocks.nanoTime());
        this.alarm = timer.newAlarm(this::onAlarm);
    }

    PoolRegime regime() {
        return regime;
    }

    /** Changes the regime, and hands out the slots that this frees before overload can shed their takers. */
    void reconfigure(UnaryOperator<PoolRegime> change) {
        TicketChain decided = new TicketChain();
        try {
            synchronized (this) {
                regime = change.apply(regime);
                queue.reconfigure(regime.settings());
                long now = clocks.nanoTime();
                refuseExpired(now, decided);
                if (regime.settings().enforce()) {
                    grantFreeSlots(now, decided);
                } else {
                    grantAll(now, decided);
                }
            }
        } finally {
            CallbackTrampoline.announce(decided);
        }
    }

    /** If this throws, the ticket holds neither a slot nor a place. */
    Ticket.Outcome arrive(Ticket ticket, boolean willWait) {
        try {
            return admit(ticket, willWait);
        } catch (VirtualMachineError e) {
            ticket.abandon();
            throw e;
        }
    }

    private Ticket.Outcome admit(Ticket ticket, boolean willWait) {
        TicketChain decided = new TicketChain();
        Ticket.Outcome outcome;
        long now;
        try {
            synchronized (this) {
                now = clocks.nanoTime();
                advance(now, decided);
                stats.depth().record(occupancy.depth());
                noteWhatIsFull(ticket.profile().methodLimit());
                outcome = decide(ticket, willWait, now, decided);
                if (outcome == Ticket.Outcome.QUEUED) {
                    // A release that came just before the ticket joined saw no reason to serve the queue.
                    grantFreeSlots(now, decided);
                } else {
                    stats.waitNanos().record(0);
                }
                setAlarm(now, decided);
            }
        } finally {
            CallbackTrampoline.announce(decided);
        }
        stats.logRefusalsIfDue(now);
        return outcome;
    }

    /** Serves the queue, and gives the turn a slot if that leaves one which it can use. */
    boolean tryTurn(Turn turn) {
        serve();
        synchronized (this) {
            long now = clocks.nanoTime();
            return queue.next(now) == null && turns.tryGrant(turn, regime, now);
        }
    }

    void awaitTurn(Turn turn) {
        synchronized (this) {
            turns.add(turn, regime.settings(), clocks.nanoTime());
        }
        serve();
    }

    /** Refuses whoever can wait no longer, and hands out the free slots. What a full heap prevents, the alarm does. */
    void serve() {
        try {
            serveOnce();
        } catch (VirtualMachineError e) {
            alarm.ringWithin(CHECK_NANOS);
            RECOVERY.note(e);
        }
    }

    private void serveOnce() {
        TicketChain decided = new TicketChain();
        long now;
        try {
            synchronized (this) {
                now = clocks.nanoTime();
                advance(now, decided);
                setAlarm(now, decided);
            }
        } finally {
            CallbackTrampoline.announce(decided);
        }
        stats.logRefusalsIfDue(now);
    }

    /** Finishes the ticket, unless it has stopped waiting meanwhile. */
    synchronized void withdraw(Ticket ticket) {
        Waiter waiter = ticket.waiter();
        if (waiter != null) {
            ticket.withdrawAfter(leave(waiter, clocks.nanoTime()));
        }
    }

    void refuseWaiting(Ticket ticket, RefusalReason reason) {
        TicketChain decided = new TicketChain();
        synchronized (this) {
            Waiter waiter = ticket.waiter();
            if (waiter != null) {
                refuse(waiter, reason, clocks.nanoTime(), decided);
            }
        }
        CallbackTrampoline.announce(decided);
    }

    void close() {
        synchronized (this) {
            closed = true;
            alarm.cancel();
        }
        serve();
    }

    /** Refuses, and counts as an arrival, a caller that overload would shed. Otherwise it leaves no trace. */
    boolean shed(MethodProfile profile, Priority priority) {
        TicketChain decided = new TicketChain();
        long now;
        boolean sheds;
        try {
            synchronized (this) {
                now = clocks.nanoTime();
                advance(now, decided);
                WaiterList line = queue.lineOf(profile, priority);
                sheds = !closed
                        && queue.shedsArrivalsTo(line, regime.slots())
                        && occupancy.inUse() >= reserveFor(profile, priority)
                        && noteWhatIsFull(profile.methodLimit());
                if (sheds) {
                    line.overload().countOffered();
                    line.overload().countShed();
                    stats.recordWithoutWait(occupancy.depth());
                    stats.countRejected(RefusalReason.OVERLOAD);
                }
            }
        } finally {
            CallbackTrampoline.announce(decided);
        }
        stats.logRefusalsIfDue(now);
        return sheds;
    }

    /** Returns whether the pool or the method limit is full and may refuse, and counts which. */
    @GuardedBy("this")
    @CanIgnoreReturnValue
    private boolean noteWhatIsFull(@Nullable MethodLimit methodLimit) {
        if (occupancy.inUse() >= regime.slots() && regime.limit().mayRefuse()) {
            stats.countFoundFull();
            return true;
        }
        if (methodLimit != null && !methodLimit.hasRoom()) {
            methodLimit.countFoundFull();
            return true;
        }
        return false;
    }

    synchronized void announceLater(Ticket ticket) {
        untold.add(ticket);
        alarm.ringWithin(CHECK_NANOS);
    }

    private void onAlarm() {
        TicketChain again = new TicketChain();
        synchronized (this) {
            for (Ticket ticket = untold.poll(); ticket != null; ticket = untold.poll()) {
                again.add(ticket);
            }
        }
        CallbackTrampoline.announce(again);
        regime.limit().onTime(occupancy.inUse(), clocks.nanoTime());
        serve();
    }

    @GuardedBy("this")
    private Ticket.Outcome decide(Ticket ticket, boolean willWait, long now, TicketChain decided) {
        MethodLimit methodLimit = ticket.profile().methodLimit();
        if (!regime.settings().enforce()) {
            // A dry run began while the ticket was on its way here.
            occupancy.take(methodLimit);
            return grantAtOnce(ticket, now);
        }
        if (ticket.deadlineInNanos() == 0) {
            return refuseAtOnce(ticket, RefusalReason.DEADLINE);
        }
        if (queue.next(now) == null && occupancy.takePastWaiters(methodLimit, regime.slots())) {
            return grantAtOnce(ticket, now);
        }
        boolean onlyDelayed = isOnlyDelayed(methodLimit);
        int slots = onlyDelayed && !(willWait && canWaitUnharmed(ticket))
                ? Limit.NONE
                : reserveFor(ticket.profile(), ticket.queuePriority());
        if (occupancy.takePastWaiters(methodLimit, slots)) {
            return grantAtOnce(ticket, now);
        }
        RefusalReason reason = willWait ? makeRoom(ticket, now, decided) : RefusalReason.NO_FREE_SLOT;
        if (reason != null) {
            return refuseAtOnce(ticket, reason);
        }
        Waiter waiter = queue.placeFor(ticket, onlyDelayed, now);
        queue.add(waiter);
        if (!ticket.startWaiting(waiter)) {
            queue.remove(waiter);
            return finishedFirst();
        }
        occupancy.addWaiter();
        stats.countWaited();
        return Ticket.Outcome.QUEUED;
    }

    /** Returns whether all that holds a call back is a pool limit that may not refuse it. */
    private boolean isOnlyDelayed(@Nullable MethodLimit methodLimit) {
        return !regime.limit().mayRefuse() && (methodLimit == null || methodLimit.hasRoom());
    }

    @GuardedBy("this")
    private boolean canWaitUnharmed(Ticket ticket) {
        return !closed
                && ticket.harmlessWaitNanos() > 0
                && ticket.deadlineInNanos() > ticket.profile().quickRunNanos()
                && queue.hasRoomFor(ticket, queue.capacity())
                && !queue.shedsArrivalsTo(queue.lineOf(ticket), regime.slots());
    }

    /** Returns the slots up to which such a call may go ahead of the queue, or 0. */
    @GuardedBy("this")
    private int reserveFor(MethodProfile profile, Priority priority) {
        if (profile.methodLimit() != null && !profile.methodLimit().hasRoom()) {
            return 0;
        }
        return priority == Priority.CRITICAL && hasRoomForCritical()
                ? Limit.NONE
                : regime.limit().reserveFor(profile.timesFor(regime.limit()));
    }

    private boolean hasRoomForCritical() {
        return occupancy.critical() < regime.limit().criticalSlots();
    }

    private Ticket.Outcome grantAtOnce(Ticket ticket, long now) {
        if (ticket.grantAtOnce(true, now)) {
            return Ticket.Outcome.GRANTED;
        }
        occupancy.giveBack(ticket.profile().methodLimit());
        return finishedFirst();
    }

    private Ticket.Outcome finishedFirst() {
        stats.waitNanos().record(0);
        return Ticket.Outcome.QUEUED;
    }

    /** Returns why the ticket may not wait, or null once the queue has room for it. */
    @GuardedBy("this")
    private @Nullable RefusalReason makeRoom(Ticket ticket, long now, TicketChain decided) {
        if (closed) {
            return RefusalReason.SHUTDOWN;
        }
        if (ticket.deadlineInNanos() <= ticket.profile().quickRunNanos()) {
            ticket.profile().doubtQuickRun();
            return RefusalReason.DEADLINE;
        }
        WaiterList line = queue.lineOf(ticket);
        line.overload().countOffered();
        if (queue.shedsArrivalsTo(line, regime.slots())) {
            line.overload().countShed();
            return RefusalReason.OVERLOAD;
        }
        WaitQueue.Capacity capacity = queue.capacity();
        while (!queue.hasRoomFor(ticket, capacity)) {
            Waiter victim = queue.victimFor(ticket, capacity);
            if (victim == null) {
                return RefusalReason.QUEUE_FULL;
            }
            refuse(victim, RefusalReason.EVICTED, now, decided);
        }
        return null;
    }

    @GuardedBy("this")
    private void advance(long now, TicketChain decided) {
        refuseExpired(now, decided);
        queue.reviewOverload(regime.limit().mayRefuse(), now);
        for (Waiter waiter = queue.nextToShed(now); waiter != null; waiter = queue.nextToShed(now)) {
            waiter.line().overload().countShed();
            refuse(waiter, RefusalReason.OVERLOAD, now, decided);
        }
        grantFreeSlots(now, decided);
    }

    @GuardedBy("this")
    private void refuseExpired(long now, TicketChain decided) {
        for (Waiter waiter = queue.firstToExpire();
                waiter != null && (closed || now - waiter.expiresAtNanos() >= 0);
                waiter = queue.firstToExpire()) {
            refuse(waiter, closed ? RefusalReason.SHUTDOWN : waiter.expiry(), now, decided);
        }
    }

    @GuardedBy("this")
    private void grantFreeSlots(long now, TicketChain decided) {
        for (Waiter waiter = queue.nextCritical();
                waiter != null && hasRoomForCritical();
                waiter = queue.nextCritical()) {
            if (occupancy.takeForWaiter(waiter.line().methodLimit(), Limit.NONE)) {
                grant(waiter, now, decided);
            }
        }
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

    @GuardedBy("this")
    private void grantAll(long now, TicketChain decided) {
        for (Waiter waiter = queue.firstToExpire(); waiter != null; waiter = queue.firstToExpire()) {
            occupancy.takeForWaiterPastLimits(waiter.line().methodLimit());
            grant(waiter, now, decided);
        }
    }

    @GuardedBy("this")
    private void grant(Waiter waiter, long now, TicketChain decided) {
        queue.removeServed(waiter);
        stats.waitNanos().record(waiter.waitedNanos(now));
        waiter.ticket().grantAfter(waiter.waitedNanos(now), now);
        decided.add(waiter.ticket());
    }

    private Ticket.Outcome refuseAtOnce(Ticket ticket, RefusalReason reason) {
        stats.countRejected(reason);
        ticket.refuseAtOnce(reason);
        return Ticket.Outcome.REFUSED;
    }

    /** Ends a wait with a refusal or, if the pool's limit may not refuse, with a slot beyond that limit. */
    @GuardedBy("this")
    private void refuse(Waiter waiter, RefusalReason reason, long now, TicketChain decided) {
        if (!regime.limit().mayRefuse() && occupancy.takeForWaiter(waiter.line().methodLimit(), Limit.NONE)) {
            grant(waiter, now, decided);
            return;
        }
        stats.countRejected(reason);
        waiter.ticket().refuseAfter(leave(waiter, now), reason);
        decided.add(waiter.ticket());
    }

    /** Takes out a waiter that gets no slot, and returns how long it waited. */
    @GuardedBy("this")
    private long leave(Waiter waiter, long now) {
        queue.remove(waiter);
        occupancy.removeWaiter();
        stats.waitNanos().record(waiter.waitedNanos(now));
        return waiter.waitedNanos(now);
    }

    @GuardedBy("this")
    private void setAlarm(long now, TicketChain decided) {
        Waiter first = queue.firstToExpire();
        long delayNanos = first == null ? CHECK_NANOS : Math.min(CHECK_NANOS, first.expiresAtNanos() - now);
        if (occupancy.waiting() > 0 && !alarm.ringWithin(delayNanos)) {
            // The timer has been shut down, and without it a wait might never end.
            closed = true;
            refuseExpired(now, decided);
        }
        turns.grantPastLimits(closed || !regime.settings().enforce(), regime.settings(), now, decided);
    }
}
