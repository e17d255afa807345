package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Recovery;
import java.util.concurrent.TimeUnit;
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

    private final Limit limit;
    private final Occupancy occupancy;
    private final PoolStats stats;
    private final Clocks clocks;

    @GuardedBy("this")
    private final WaitQueue queue;

    private final Alarm alarm;

    @GuardedBy("this")
    private boolean closed;

    QueueController(
            PoolSettings settings, Limit limit, Occupancy occupancy, PoolStats stats, Clocks clocks, AlarmTimer timer) {
        this.limit = limit;
        this.occupancy = occupancy;
        this.stats = stats;
        this.clocks = clocks;
        this.queue = new WaitQueue(settings);
        this.alarm = timer.newAlarm(this::onAlarm);
    }

    synchronized MethodLimit addMethodLimit(int slots) {
        return queue.addMethodLimit(slots);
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
                        && queue.shedsArrivalsTo(line, limit.current())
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

    /** Returns whether the pool or the method limit is full, and counts which. */
    @GuardedBy("this")
    @CanIgnoreReturnValue
    private boolean noteWhatIsFull(@Nullable MethodLimit methodLimit) {
        if (occupancy.inUse() >= limit.current()) {
            stats.countFoundFull();
            return true;
        }
        if (methodLimit != null && !methodLimit.hasRoom()) {
            methodLimit.countFoundFull();
            return true;
        }
        return false;
    }

    private void onAlarm() {
        limit.onTime(occupancy.inUse(), clocks.nanoTime());
        serve();
    }

    @GuardedBy("this")
    private Ticket.Outcome decide(Ticket ticket, boolean willWait, long now, TicketChain decided) {
        MethodLimit methodLimit = ticket.profile().methodLimit();
        if (ticket.deadlineInNanos() == 0) {
            return refuseAtOnce(ticket, RefusalReason.DEADLINE);
        }
        if (queue.next(now) == null && occupancy.takePastWaiters(methodLimit, limit.current())) {
            if (ticket.grantAtOnce(true, now)) {
                return Ticket.Outcome.GRANTED;
            }
            occupancy.giveBack(methodLimit);
            return finishedFirst();
        }
        RefusalReason reason = willWait ? makeRoom(ticket, now, decided) : RefusalReason.NO_FREE_SLOT;
        if (reason != null) {
            return refuseAtOnce(ticket, reason);
        }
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
            return RefusalReason.DEADLINE;
        }
        WaiterList line = queue.lineOf(ticket);
        line.overload().countOffered();
        if (queue.shedsArrivalsTo(line, limit.current())) {
            line.overload().countShed();
            return RefusalReason.OVERLOAD;
        }
        while (!queue.hasRoomFor(ticket)) {
            Waiter victim = queue.victimFor(ticket);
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
        queue.reviewOverload(now);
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
        while (occupancy.inUse() < limit.current()) {
            Waiter waiter = queue.next(now);
            if (waiter == null) {
                return;
            }
            if (occupancy.takeForWaiter(waiter.line().methodLimit(), limit.current())) {
                queue.removeServed(waiter);
                stats.waitNanos().record(waiter.waitedNanos(now));
                waiter.ticket().grantAfter(waiter.waitedNanos(now), now);
                decided.add(waiter.ticket());
            }
        }
    }

    private Ticket.Outcome refuseAtOnce(Ticket ticket, RefusalReason reason) {
        stats.countRejected(reason);
        ticket.refuseAtOnce(reason);
        return Ticket.Outcome.REFUSED;
    }

    @GuardedBy("this")
    private void refuse(Waiter waiter, RefusalReason reason, long now, TicketChain decided) {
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
        if (first != null && !alarm.ringWithin(Math.min(CHECK_NANOS, first.expiresAtNanos() - now))) {
            // The timer has been shut down, and without it a wait might never end.
            closed = true;
            refuseExpired(now, decided);
        }
    }
}
