package io.github.rpcresources.slots.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.internal.limit.Allowance;
import io.github.rpcresources.slots.internal.limit.Generation;
import io.github.rpcresources.slots.internal.limit.Run;
import io.github.rpcresources.util.internal.Recovery;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One call's claim on a slot, from arrival to its end.
 *
 * <p>A grant, a refusal and {@link #finish} may race. A ticket leaves {@code WAITING} only under the lock of the
 * {@link QueueController}, and every other state by compare-and-set, so exactly one of them owns the outcome and a slot comes back once.
 *
 * <p>A queued ticket hears of its outcome once, outside that lock, on whichever thread caused it, and possibly before
 * {@link DefaultSlotPool#arrive} has returned. A ticket that was finished first hears nothing. But {@code finish} does not wait
 * for a callback that is already on its way, so a subclass must expect one during or just after it.
 */
public abstract class Ticket {
    public static final long NO_DEADLINE = Long.MAX_VALUE;

    private static final int NEW = 0;
    private static final int WAITING = 1;
    private static final int GRANTED = 2;
    private static final int REFUSED = 3;
    private static final int FINISHED = 4;
    private static final AtomicIntegerFieldUpdater<Ticket> STATE =
            AtomicIntegerFieldUpdater.newUpdater(Ticket.class, "state");
    private static final Recovery CALLBACK_FAILED =
            new Recovery(SlotPool.class, "A waiter could not be resumed, and was dropped");

    /** What became of an arrival. */
    public enum Outcome {
        GRANTED,
        QUEUED,
        REFUSED
    }

    private final Workload workload;
    private final Priority priority;
    private final @Nullable CallerAccount caller;
    private final long bytes;
    private final long deadlineInNanos;
    private volatile int state;

    /** Set before the ticket arrives. */
    private ThreadWait threadWait = ThreadWait.NONE;

    /** Belongs to the {@link TicketChain} that holds the ticket. */
    @Nullable
    Ticket nextInChain;

    /** Set by {@link PoolStats} before the ticket is refused. */
    @Nullable
    String refusingKey;

    /** What {@link FairShares} charged at the grant. */
    double chargedNanos;

    /** Whether its caller's calls were long at the grant, as a {@link LastSlot} counts them. */
    boolean holdsLong;

    // Each of these is published by the change of state that follows its write.
    private @Nullable DefaultSlotPool pool;
    private @Nullable Caps caps;
    private @Nullable Generation generation;
    private @Nullable Generation generationOnCores;
    private @Nullable Run run;
    private @Nullable Share share;
    private @Nullable Waiter waiter;
    private @Nullable RefusalReason refusal;
    private long waitNanos;
    private long grantedAtNanos;
    private boolean timed;

    /** Creates a ticket of no caller's. */
    protected Ticket(Workload workload, Priority priority, long bytes, long deadlineInNanos) {
        this(workload, priority, null, bytes, deadlineInNanos);
    }

    /**
     * Creates a ticket that has not yet arrived.
     *
     * @param bytes what the call holds while it waits; negative if unknown
     * @param deadlineInNanos the time left at arrival, or {@link #NO_DEADLINE}
     */
    protected Ticket(
            Workload workload, Priority priority, @Nullable CallerAccount caller, long bytes, long deadlineInNanos) {
        this.workload = workload;
        this.caller = caller;
        this.priority = requireNonNull(priority, "priority");
        this.bytes = Math.max(0, bytes);
        this.deadlineInNanos = Math.max(0, deadlineInNanos);
    }

    /** Says what the call met on the way to its thread. Call it before the ticket arrives, and {@link #resumed} after a wait. */
    public final void cameAfter(ThreadWait wait) {
        threadWait = wait;
    }

    /** The call that waited has a thread again, which may let others be granted, on this thread. */
    public final void resumed() {
        if (threadWait.queue != null) {
            threadWait.queue.noteStart(threadWait);
        }
    }

    final ThreadWait threadWait() {
        return threadWait;
    }

    /** Returns whether it has to go by the queue, to be asked whether it {@link #givesUpThread}. */
    final boolean mayGiveUpThread() {
        return threadWait.queue != null && threadWait.queue.concerns(this, threadWait);
    }

    /** See {@link ThreadQueue#takesThreadOf}. If so, it is to wait even if a slot is free. */
    @CanIgnoreReturnValue
    final boolean givesUpThread(boolean hasRoom) {
        return threadWait.queue != null && threadWait.queue.takesThreadOf(this, threadWait, hasRoom);
    }

    /** Returns whether it waits in a shortage of threads. That is a proven bottleneck, so any limit may refuse it. */
    final boolean isShortOfThreads() {
        return threadWait.queue != null && threadWait.queue.isShortFor(threadWait);
    }

    /** Returns whether it cannot be granted just now, even if a slot is free. The queue is served when that changes. */
    final boolean lacksThread() {
        return threadWait.queue != null && threadWait.queue.holdsBack(threadWait);
    }

    /** The queued ticket now holds a slot. If this throws, the slot is taken back, unless the heap was full: then it comes again. */
    protected abstract void onGranted();

    /** The queued ticket will get no slot. */
    protected abstract void onRefused(RefusalReason reason);

    /**
     * Ends the ticket in whatever state: it leaves the queue, or returns its slot. Later calls do nothing.
     *
     * @param cpuNanos the CPU that the call used, or -1 if unknown
     */
    public final void finish(long cpuNanos) {
        end(true, cpuNanos);
    }

    /** Like {@link #finish}, for a call whose handler never ran, and which so says nothing about run times. */
    public final void abandon() {
        end(false, -1);
    }

    /** Returns why the ticket was refused. Only for a ticket that was. */
    public final RefusalReason refusal() {
        return requireNonNull(refusal, "The ticket was not refused");
    }

    /** Returns the property whose limit refused the ticket, if one did. */
    public final @Nullable String refusingKey() {
        return refusingKey;
    }

    /** Call it once, if the ticket finds no slot free. */
    final void countDemand() {
        workload.countDemandOf(caller);
    }

    /** Returns the time spent in the queue, once the ticket has left it. */
    public final long waitNanos() {
        return waitNanos;
    }

    private void end(boolean ran, long cpuNanos) {
        for (int seen = state; seen != FINISHED; seen = state) {
            if (seen == WAITING) {
                requireNonNull(pool).controller().withdraw(this);
            } else if (STATE.compareAndSet(this, seen, FINISHED)) {
                if (seen == GRANTED) {
                    giveBack(requireNonNull(pool), ran, cpuNanos);
                }
                return;
            }
        }
    }

    private void giveBack(DefaultSlotPool owner, boolean ran, long cpuNanos) {
        try {
            endRun(owner, ran, cpuNanos);
            if (share != null && share.isCharged()) {
                owner.controller().settle(this, ran, cpuNanos);
            } else if (caller != null && ran && timed) {
                owner.controller().noteUnchargedRun(this);
            }
        } finally {
            owner.vacate(workload);
            resumed();
        }
    }

    final void enter(DefaultSlotPool entered) {
        if (pool != null) {
            throw new IllegalStateException("A ticket can arrive only once");
        }
        pool = entered;
        entered.notePriority(priority);
        caps = workload.capsUnder(entered.settings());
    }

    /** Returns false if the ticket was finished first. Only a run that some limit learns from is timed. */
    final boolean grantAtOnce(boolean timeTheRun, long now) {
        beginRun(timeTheRun, now);
        boolean granted = STATE.compareAndSet(this, NEW, GRANTED);
        if (!granted) {
            endRun(requireNonNull(pool), false, -1);
        }
        return granted;
    }

    final void refuseAtOnce(RefusalReason reason) {
        refusal = reason;
        STATE.compareAndSet(this, NEW, REFUSED);
    }

    /** Returns false if the ticket was finished first. */
    final boolean startWaiting(Waiter place) {
        waiter = place;
        return STATE.compareAndSet(this, NEW, WAITING);
    }

    final void grantAfter(long waitedNanos, long now) {
        beginRun(true, now);
        if (threadWait.queue != null) {
            threadWait.queue.noteGrant(threadWait, now);
        }
        stopWaiting(waitedNanos, GRANTED);
    }

    final void refuseAfter(long waitedNanos, RefusalReason reason) {
        refusal = reason;
        stopWaiting(waitedNanos, REFUSED);
    }

    final void withdrawAfter(long waitedNanos) {
        stopWaiting(waitedNanos, FINISHED);
    }

    private void beginRun(boolean timeIt, long now) {
        timed = timeIt;
        grantedAtNanos = now;
        Allowance allowance = caps().allowance();
        if (allowance != null) {
            generation = allowance.add(priority);
            generationOnCores = allowance.addToCores(priority);
            run = timeIt ? allowance.time(priority, deadlineInNanos, now) : null;
        }
    }

    private void endRun(DefaultSlotPool owner, boolean ran, long cpuNanos) {
        Allowance allowance = caps().allowance();
        if (generation != null) {
            generation.remove(priority);
        }
        if (generationOnCores != null) {
            generationOnCores.remove(priority);
        }
        if (ran && timed) {
            long now = owner.now();
            workload.recordRun(Math.max(1, now - grantedAtNanos));
            if (allowance != null && run != null) {
                allowance.learn(run, cpuNanos, now);
            }
        } else if (run != null) {
            run.discard();
        }
    }

    private void stopWaiting(long waitedNanos, int next) {
        waiter = null;
        waitNanos = waitedNanos;
        state = next;
    }

    /** Tells the subclass how the wait ended. Never throws, since the thread is some other call's. */
    final void announce() {
        try {
            int seen = state;
            if (seen == GRANTED) {
                onGranted();
            } else if (seen == REFUSED) {
                onRefused(refusal());
            }
        } catch (OutOfMemoryError e) {
            announceLater();
        } catch (RuntimeException | Error e) {
            abandon();
            CALLBACK_FAILED.note(e);
        }
    }

    /** Has the outcome told again, once the heap may have room for that. */
    final void announceLater() {
        requireNonNull(pool).controller().announceLater(this);
    }

    final long grantedAtNanos() {
        return grantedAtNanos;
    }

    final boolean isWaiting() {
        return state == WAITING;
    }

    final boolean isGranted() {
        return state == GRANTED;
    }

    final @Nullable Waiter waiter() {
        return waiter;
    }

    final Workload workload() {
        return workload;
    }

    /** Only for a ticket that has arrived. They stay the same, whatever becomes of the settings. */
    final Caps caps() {
        return requireNonNull(caps);
    }

    /**
     * Returns whether what holds the ticket back may refuse it. An allowance that has seen no bottleneck may not, unless
     * the call has no chance of ending in time.
     */
    final boolean mayBeRefused() {
        Allowance allowance = caps().allowance();
        return allowance == null
                || !caps().methodLimitHasRoom()
                || isShortOfThreads()
                || mustLeaveLastSlot()
                || allowance.mayRefuse(deadlineInNanos, workload.quickRunNanos());
    }

    /** Returns whether the only slot that it could take is kept for shorter calls. Call it under the queue's lock. */
    final boolean mustLeaveLastSlot() {
        if (share == null || !LastSlot.isLong(share)) {
            return false;
        }
        DefaultSlotPool owner = requireNonNull(pool);
        MethodLimit methodLimit = workload.methodLimit();
        return (owner.regime().slots() - owner.inUse() == 1
                        && owner.controller().lastSlot().isKeptFromLongCallsOf(priority))
                || (methodLimit != null
                        && methodLimit.limit() - methodLimit.inUse() == 1
                        && methodLimit.lastSlot.isKeptFromLongCallsOf(priority));
    }

    /** Returns whether its pool has calls that should go ahead of it. Only for a ticket that has arrived. */
    final boolean mayHaveBetters() {
        return requireNonNull(pool).mayHaveBetterClaimThan(priority);
    }

    final Priority queuePriority() {
        return priority;
    }

    final @Nullable CallerAccount caller() {
        return caller;
    }

    /** Only for a ticket that has come by the queue. */
    final Share share() {
        return requireNonNull(share);
    }

    final void setShare(Share callers) {
        share = callers;
    }

    final long heldBytes() {
        return bytes;
    }

    /**
     * Returns how long it is held back before it starts anyway. Only for a ticket that may not be refused. One that gave up its
     * thread loses little by waiting here, since it would only wait in the executor instead.
     */
    final long patienceNanos() {
        long forEvidence = requireNonNull(caps().allowance()).patienceNanos(deadlineInNanos, workload.quickRunNanos());
        return Math.max(
                forEvidence,
                threadWait.gaveUpThread
                        ? Math.min(
                                deadlineInNanos / 2,
                                requireNonNull(pool).settings().maxWaitNanos())
                        : 0);
    }

    final long deadlineInNanos() {
        return deadlineInNanos;
    }
}
