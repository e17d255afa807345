package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.Recovery;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where arrivals go when no slot is plainly free: the lock and the alarm of a pool's queue. The
 * {@link ArrivalPolicy} decides who joins it, and the {@link WaiterDispatcher} ends the waits.
 *
 * <p>This object's monitor guards the queue, and every change of a ticket out of waiting. Outcomes are collected under
 * it and announced after it. The queue has no thread: it moves when somebody arrives or releases, and when its alarm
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

    /** Guarded by this, but for {@link WaitQueue#isShedding}. */
    private final WaitQueue queue;

    @GuardedBy("this")
    private final TurnQueue turns;

    @GuardedBy("this")
    private final WaiterDispatcher dispatcher;

    @GuardedBy("this")
    private final ArrivalPolicy arrivals;

    private final FairShares shares;

    /** The tickets that a full heap kept from hearing their outcome. */
    @GuardedBy("this")
    private final TicketChain untold = new TicketChain();

    private final Alarm alarm;

    /** Written under the lock, so that it stands still for whoever holds that. */
    private volatile PoolRegime regime;

    QueueController(PoolRegime regime, Occupancy occupancy, PoolStats stats, Clocks clocks, AlarmTimer timer) {
        this.regime = regime;
        this.occupancy = occupancy;
        this.stats = stats;
        this.clocks = clocks;
        this.queue = new WaitQueue(regime.settings());
        this.shares = new FairShares(regime.settings(), clocks);
        this.turns = new TurnQueue(occupancy, shares, queue, clocks.nanoTime());
        this.dispatcher = new WaiterDispatcher(queue, turns, shares, occupancy, stats);
        this.arrivals = new ArrivalPolicy(queue, dispatcher, shares, occupancy, stats);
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
                shares.reconfigure(regime.settings());
                long now = clocks.nanoTime();
                dispatcher.refuseExpired(regime, now, decided);
                if (regime.settings().enforce()) {
                    dispatcher.grantFreeSlots(regime, now, decided);
                } else {
                    dispatcher.grantAll(now, decided);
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
                dispatcher.advance(regime, now, decided);
                stats.recordDepth(occupancy.depth(), ticket.threadWait());
                outcome = arrivals.decide(ticket, willWait, regime, now, decided);
                if (outcome == Ticket.Outcome.QUEUED) {
                    // A release that came just before the ticket joined saw no reason to serve the queue.
                    dispatcher.grantFreeSlots(regime, now, decided);
                } else {
                    stats.recordWait(0, ticket.threadWait());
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
                dispatcher.advance(regime, now, decided);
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
            ticket.withdrawAfter(dispatcher.leave(waiter, clocks.nanoTime()));
        }
    }

    void refuseWaiting(Ticket ticket, RefusalReason reason) {
        TicketChain decided = new TicketChain();
        synchronized (this) {
            Waiter waiter = ticket.waiter();
            if (waiter != null) {
                dispatcher.refuse(waiter, reason, regime, clocks.nanoTime(), decided);
            }
        }
        CallbackTrampoline.announce(decided);
    }

    void close() {
        synchronized (this) {
            dispatcher.close();
            alarm.cancel();
        }
        serve();
    }

    /** See {@link ArrivalPolicy#shedsEarly}. */
    boolean shed(Workload workload, Priority priority, @Nullable CallerAccount caller) {
        TicketChain decided = new TicketChain();
        long now;
        boolean sheds;
        try {
            synchronized (this) {
                now = clocks.nanoTime();
                dispatcher.advance(regime, now, decided);
                sheds = arrivals.shedsEarly(workload, priority, caller, regime, now);
            }
        } finally {
            CallbackTrampoline.announce(decided);
        }
        stats.logRefusalsIfDue(now);
        return sheds;
    }

    boolean isShedding() {
        return queue.isShedding();
    }

    /** Returns whether even a ticket that would find a free slot has to arrive here, to be counted or charged. */
    boolean needsEveryArrival() {
        return isShedding() || shares.isContended();
    }

    /** Corrects a ticket's charge. Call it before its slot goes back, so that the next grant goes by the true cost. */
    synchronized void settle(Ticket ticket, boolean ran, long cpuNanos) {
        shares.settle(ticket, ran, cpuNanos, clocks.nanoTime());
    }

    /** Learns from a call that began before anybody had to wait. Without contention, this takes no lock. */
    void noteUnchargedRun(Ticket ticket) {
        if (shares.isContended()) {
            synchronized (this) {
                shares.shareOf(ticket.caller(), ticket.queuePriority())
                        .noteRun(clocks.nanoTime() - ticket.grantedAtNanos());
            }
        }
    }

    LastSlot lastSlot() {
        return shares.lastSlot;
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
        regime.adaptive().onTime(clocks.nanoTime());
        serve();
    }

    @GuardedBy("this")
    private void setAlarm(long now, TicketChain decided) {
        Waiter first = queue.firstToExpire();
        long delayNanos = first == null ? CHECK_NANOS : Math.min(CHECK_NANOS, first.expiresAtNanos() - now);
        if (occupancy.waiting() > 0 && !alarm.ringWithin(delayNanos)) {
            // The timer has been shut down, and without it a wait might never end.
            dispatcher.close();
            dispatcher.refuseExpired(regime, now, decided);
        }
        turns.grantPastLimits(dispatcher.isClosed() || !regime.settings().enforce(), regime.settings(), now, decided);
    }
}
