package io.github.rpcresources.call.internal;

import static io.github.rpcresources.call.internal.CallState.ADMITTED;
import static io.github.rpcresources.call.internal.CallState.CLOSED;
import static io.github.rpcresources.call.internal.CallState.ENDED;
import static io.github.rpcresources.call.internal.CallState.HAS_TICKET;
import static io.github.rpcresources.call.internal.CallState.NEW;
import static io.github.rpcresources.call.internal.CallState.OCCUPYING;
import static io.github.rpcresources.call.internal.CallState.REJECTED;
import static io.github.rpcresources.call.internal.CallState.WAITING;
import static io.github.rpcresources.call.internal.CallState.has;
import static io.github.rpcresources.call.internal.CallState.phase;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.call.internal.CallState.Event;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.ThreadWait;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.slots.internal.Turn;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.Wait;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * How far one call has got: its slot, its callbacks and its end. It is the only owner of the call's {@link CallState}.
 *
 * <p>Any thread may report any event, any number of times. Each is one compare-and-set, and the thread that wins it
 * does what the change implies. So a slot goes back exactly once, on whichever thread learns first that it is due, and
 * no executor has a part in that. Likewise a call that the app has closed is never stopped nor counted as abandoned, and one
 * that was stopped is closed by nobody else.
 */
public final class CallLife {
    private static final AtomicIntegerFieldUpdater<CallLife> STATE =
            AtomicIntegerFieldUpdater.newUpdater(CallLife.class, "state");
    private static final AtomicReferenceFieldUpdater<CallLife, @Nullable Ticket> TICKET =
            AtomicReferenceFieldUpdater.newUpdater(CallLife.class, Ticket.class, "ticket");

    private final ActiveCall call;
    private final DefaultSlotPool pool;

    // Set before the call asks for a slot. Until then they make no difference, and from then on the state publishes
    // them.
    private @Nullable Workload workload;
    private SlotUse use = SlotUse.WHOLE_CALL;

    /** Set before the first callback, and dropped once nothing can stop the call. */
    private @Nullable Transport transport;

    private volatile int state;

    /** Set before the call asks for a slot. */
    private ThreadWait threadWait = ThreadWait.NONE;

    /** Set before the state says so, and dropped with the slot, since it leads to the transport's objects. */
    private volatile @Nullable Ticket ticket;

    private volatile @Nullable StreamTurns turns;

    /** Set and then the state is read, and the end of a wait does the reverse, so one of them ends it. */
    private volatile @Nullable Wait inQueue;

    /** The call's CPU when it last took a slot again. Setting the ticket publishes it. */
    private long cpuAtRetakeNanos;

    /** The adapter that can tell the client of a stop. */
    public interface Transport {
        /** Ends the call, on some other thread. It is called at most once, and perhaps under a lock. */
        void stop(Ending reason);
    }

    /** Hears how a wait ended, on some other call's thread, and must move to one of its own to act on it. */
    public interface WaitListener {
        /** A slot is being kept for the call, until it calls {@link #takeGrant} or closes. */
        void granted();

        /** The call is to {@link #takeRefusal}. */
        void refused(RefusalReason reason);

        /** There was no wait. This comes on the thread that asked, but another may have seen the call as waiting. */
        void decidedAtOnce();
    }

    CallLife(ActiveCall call, DefaultSlotPool pool) {
        this.call = call;
        this.pool = pool;
    }

    /** Says how the call holds a slot. With no workload it takes none. */
    void useSlots(@Nullable Workload itsWorkload, SlotUse itsUse) {
        workload = itsWorkload;
        use = itsWorkload == null ? SlotUse.EXEMPT : itsUse;
        apply(Event.USE_SLOTS);
    }

    void stopThrough(Transport adapter) {
        transport = adapter;
    }

    /** Returns null for a call that cannot be stopped, or whose ending has been decided. */
    public @Nullable Transport transport() {
        return transport;
    }

    /** Returns whether a limit could hold this call back, as the settings now stand. */
    public boolean mayWait() {
        return workload != null && pool.mayWait(workload);
    }

    /** Refuses a call that is not ready to ask yet, if overload would shed it. Returns whether it did. */
    public boolean shedEarly() {
        if (!isNew() || !pool.shedEarly(requireNonNull(workload), call.priority(), call.caller())) {
            return false;
        }
        call.countRefusal(RefusalReason.OVERLOAD, pool.keyThatHolds(workload));
        return takeRefusal();
    }

    /** Says what the call met on the way to its thread, just before it {@linkplain #ask asks}. */
    public void cameAfter(ThreadWait wait) {
        threadWait = wait;
    }

    /** A call that was granted after a wait has its thread, and is about to run its handler. */
    public void resumed() {
        Ticket held = ticket;
        if (held != null) {
            held.resumed();
        }
    }

    /**
     * Asks for a slot, inside a callback. Only the first call does anything.
     *
     * @param waiter null for a call that cannot wait, which is then admitted whatever the limits have become
     * @return the reason if the call is refused here and now, in which case the caller tells the client
     */
    public @Nullable RefusalReason ask(long requestBytes, long deadlineInNanos, @Nullable WaitListener waiter) {
        if (waiter == null && isNew() && !pool.hasLimit(requireNonNull(workload))) {
            apply(Event.ADMIT_UNDER_NO_LIMIT);
        }
        if (!isNew()) {
            return null;
        }
        Ticket asked = new CallTicket(requestBytes, deadlineInNanos, waiter);
        asked.cameAfter(threadWait);
        if (!TICKET.compareAndSet(this, null, asked)) {
            return null;
        }
        if (phase(apply(Event.ASK)) != NEW) {
            ticket = null;
            return null;
        }
        Ticket.Outcome outcome = waiter == null ? pool.arriveWithoutWaiting(asked) : pool.arrive(asked);
        if (outcome == Ticket.Outcome.QUEUED) {
            inQueue = beginWait();
            if (!isWaiting()) {
                endWait();
            }
            return null;
        }
        RefusalReason refusal = null;
        if (outcome == Ticket.Outcome.GRANTED) {
            takeGrant();
        } else {
            call.countRefusal(asked.refusal(), asked.refusingKey());
            refusal = takeRefusal() ? asked.refusal() : null;
        }
        if (waiter != null) {
            waiter.decidedAtOnce();
        }
        return refusal;
    }

    /** With threads short, calls wait in the pool in place of the executor's queue. */
    private Wait beginWait() {
        return call.time()
                .begin(pool.isShortOfThreads() ? Cause.of(TimeKind.EXECUTOR) : Cause.of(TimeKind.SLOT, pool.name()));
    }

    private void endWait() {
        Wait wait = inQueue;
        if (wait != null) {
            wait.end();
        }
    }

    /** Admits the call, inside the callback that will run its handler. Returns false if it has closed meanwhile. */
    @CanIgnoreReturnValue
    public boolean takeGrant() {
        return phase(apply(Event.GRANT)) == WAITING;
    }

    /** Turns the call away. Returns false if it has closed meanwhile, so that there is no client to tell. */
    public boolean takeRefusal() {
        return phase(apply(Event.REFUSE)) <= WAITING;
    }

    /** Turns the call away even if it takes no slot, or its handler has been started. */
    public void turnAway() {
        apply(Event.REFUSE);
        apply(Event.GIVE_UP);
    }

    /** Ends the call's wait with a refusal, of which its {@link WaitListener} hears. Does nothing unless it is waiting. */
    void refuseWaiting(RefusalReason reason) {
        Ticket held = ticket;
        if (held != null) {
            pool.refuseWaiting(held, reason);
        }
    }

    /** Returns what the call has in common with others that wait for the same slots. */
    BlockedWaiters.Line line() {
        CallerAccount caller = call.caller();
        return new BlockedWaiters.Line(
                call.priority(),
                workload == null ? null : workload.methodLimit(),
                caller != null && pool.settings().fairShare() ? caller.place() : null);
    }

    void enter() {
        apply(Event.ENTER);
    }

    void exit() {
        apply(Event.EXIT);
    }

    /** The call is over. It leaves the queue at once, and returns its slot once no callback is running. */
    public void close() {
        apply(Event.CLOSE);
    }

    /** The app has thrown, so no slot is to be kept for its close. */
    public void letGo() {
        apply(Event.LET_GO);
    }

    /** A checkpoint has thrown, so the handler gets no more messages, and whoever was to close the call never will. */
    void giveUp() {
        apply(Event.GIVE_UP);
    }

    /** The adapter has closed the call in the app's place. */
    public void shutOut() {
        apply(Event.SHUT_OUT);
    }

    /** Says who is ending the call. Returns false if somebody else has done so first. */
    @CanIgnoreReturnValue
    public boolean decide(Ending ending) {
        for (int before = state; CallState.ending(before) == null; before = state) {
            Transport adapter = transport; // Read in between, since whoever changes the state next may drop it.
            if (STATE.compareAndSet(this, before, CallState.decide(before, ending))) {
                transport = null;
                if (CallState.isStop(ending)) {
                    call.plan().stats().countStopped(ending);
                    requireNonNull(adapter).stop(ending);
                }
                return true;
            }
        }
        transport = null; // A call may end before it is given one.
        return false;
    }

    /** Like {@link #close}, when it is the app that closes the call. */
    public void closeByApp() {
        int before = apply(Event.CLOSE_AND_LET_GO);
        boolean suspect = use == SlotUse.WHOLE_CALL || use == SlotUse.FIRST_CALLBACK;
        if (suspect
                && !has(before, CallState.LET_GO)
                && CallState.isIdle(before)
                && isWithoutSlot(before)
                && (isAbandoned()
                        || (use == SlotUse.FIRST_CALLBACK
                                && call.plan().stats().inFlight() > pool.slotsFor(requireNonNull(workload))))) {
            call.plan().stats().countOutlivedSlot();
        }
    }

    /** The client has given up before any response. Call it before {@link #close}. */
    public void noteUnanswered() {
        int now = state;
        if (use == SlotUse.FIRST_CALLBACK && !has(now, CLOSED) && isWithoutSlot(now)) {
            call.plan().stats().countOutlivedSlot();
        }
    }

    private boolean isWithoutSlot(int seen) {
        return phase(seen) == ADMITTED && !holdsSlot(seen);
    }

    private boolean holdsSlot(int seen) {
        StreamTurns paced = turns;
        return holdsOwnSlot(seen) || (phase(seen) == ADMITTED && paced != null && paced.isHeld());
    }

    /** Returns whether the call has a slot of that pool now. */
    boolean holdsSlotIn(DefaultSlotPool other) {
        return pool == other && holdsSlot(state);
    }

    /** Makes a stream's later callbacks take turns, if the settings say so. Call it before the first callback. */
    public @Nullable StreamTurns pace() {
        boolean stream = use == SlotUse.FIRST_CALLBACK || use == SlotUse.OPENING_ONLY;
        if (stream && pool.settings().paceStreams() && mayWait()) {
            turns = newTurns(true);
            apply(Event.PACE);
        }
        return turns;
    }

    /** Lets an admitted request that has given its slot back take one again, which cannot be refused. */
    StreamTurns resume() {
        StreamTurns made = newTurns(false);
        turns = made;
        return made;
    }

    private StreamTurns newTurns(boolean brief) {
        return new StreamTurns(
                pool, requireNonNull(workload), brief, call::measuredCpuNanos, call::caller, this::beginWait);
    }

    /**
     * Gives the slot back while this thread waits, unless a callback on another thread is using it, or it is to be kept until the call
     * closes. Returns whether there was one. If so, the caller must {@link #retakeSlot}.
     */
    public boolean setSlotAside(boolean inCallback) {
        if (!inCallback && !CallState.isIdle(call.life().state)) {
            return false;
        }
        StreamTurns paced = turns;
        if (inCallback && paced != null && paced.isHeld()) {
            paced.noteWork();
            paced.end();
            return true;
        }
        int before = apply(Event.SET_ASIDE);
        return holdsOwnSlot(before) && use != SlotUse.UNTIL_CLOSED;
    }

    /**
     * Asks for a slot in place of the one that was set aside, which cannot be refused. It goes back when the first would have. The action runs
     * once it has come, perhaps on some other call's thread.
     */
    public void retakeSlot(Runnable whenHeld) {
        var free = new RetakenSlot(Wait.NONE, whenHeld);
        if (pool.tryTurn(free)) {
            free.onGranted();
        } else {
            pool.awaitTurn(new RetakenSlot(beginWait(), whenHeld));
        }
    }

    private static boolean holdsOwnSlot(int seen) {
        return phase(seen) == ADMITTED && has(seen, HAS_TICKET | OCCUPYING);
    }

    /** No more callbacks are expected. */
    void finish() {
        apply(Event.FINISH);
    }

    /** Returns the state before. */
    @CanIgnoreReturnValue
    private int apply(Event event) {
        while (true) {
            int before = state;
            Ticket held = ticket; // Read in between, since whoever changes the state next may drop it.
            int after = CallState.next(before, event, use);
            if (after == before) {
                return before;
            }
            if (STATE.compareAndSet(this, before, after)) {
                act(before, after, held);
                return before;
            }
        }
    }

    private void act(int before, int after, @Nullable Ticket held) {
        int gained = after & ~before;
        int lost = before & ~after;
        if (has(gained, OCCUPYING) && phase(before) == NEW) {
            pool.arriveUnderNoLimit(requireNonNull(workload), threadWait);
            call.recordWait(threadWait.nanos());
        } else if (has(gained, OCCUPYING)) {
            if (pool.occupy(requireNonNull(workload))) {
                call.plan().stats().countRanPastLimit();
                workload.countDemandOf(call.caller());
            }
        } else if (has(lost, OCCUPYING)) {
            pool.vacate(requireNonNull(workload));
        }
        if (has(lost, HAS_TICKET)) {
            release(phase(after) == ADMITTED);
        }
        if (phase(before) == WAITING && phase(after) != WAITING) {
            endWait();
            long waitNanos = requireNonNull(held).waitNanos() + threadWait.nanos();
            if (phase(after) == ADMITTED || waitNanos > 0) {
                call.recordWait(waitNanos);
            }
        }
        if (has(gained, CLOSED)
                && use == SlotUse.UNTIL_CLOSED
                && has(after, HAS_TICKET)
                && !has(after, CallState.LET_GO)) {
            pool.abandonLater(requireNonNull(held), this::letGo);
        }
        if (has(gained, ENDED)) {
            call.postFigures();
        }
    }

    /** It reads the ticket afresh, since the slot may have been set aside and retaken with no trace in the state. */
    private void release(boolean ran) {
        Ticket held = requireNonNull(ticket);
        ticket = null;
        if (use == SlotUse.UNTIL_CLOSED) {
            pool.forget(held);
        }
        if (ran && use != SlotUse.OPENING_ONLY) {
            long cpuNanos = call.measuredCpuNanos();
            held.finish(cpuNanos < 0 ? -1 : cpuNanos - cpuAtRetakeNanos);
        } else {
            held.abandon();
        }
    }

    /** Returns whether the call has neither asked for a slot nor closed. */
    public boolean isNew() {
        return phase(state) == NEW;
    }

    public boolean isWaiting() {
        return phase(state) == WAITING;
    }

    public boolean isAdmitted() {
        return phase(state) == ADMITTED;
    }

    public boolean isRejected() {
        return phase(state) == REJECTED;
    }

    public boolean isClosed() {
        return has(state, CLOSED);
    }

    /** Returns whether it is closed, and its last callback has returned. */
    boolean isFinished() {
        return has(state, ENDED);
    }

    public @Nullable Ending ending() {
        return CallState.ending(state);
    }

    /** Returns whether the server has ended the call. */
    public boolean isStopped() {
        return CallState.isStop(ending());
    }

    /** Returns whether the call has ended in any other way than by the app's own close. */
    public boolean isAbandoned() {
        Ending ending = ending();
        return ending != null && ending != Ending.APP;
    }

    /** Returns whether the handler is to get nothing more but the call's end. */
    public boolean isGivenUp() {
        return has(state, CallState.GIVEN_UP);
    }

    /** Returns whether the app's writes are to go nowhere. */
    public boolean isShutOut() {
        return has(state, CallState.SHUT_OUT);
    }

    private final class RetakenSlot extends Turn {
        private final Wait wait;
        private final Runnable whenHeld;

        RetakenSlot(Wait wait, Runnable whenHeld) {
            super(requireNonNull(workload), call.priority(), call.caller());
            this.wait = wait;
            this.whenHeld = whenHeld;
        }

        /** The call may have closed meanwhile, or have come by another slot. */
        @Override
        protected void onGranted() {
            wait.end();
            cpuAtRetakeNanos = call.measuredCpuNanos();
            if (!TICKET.compareAndSet(CallLife.this, null, this)) {
                abandon();
            } else if (!has(CallState.next(apply(Event.RETAKE), Event.RETAKE, use), HAS_TICKET)) {
                ticket = null;
                abandon();
            }
            whenHeld.run();
        }
    }

    private final class CallTicket extends Ticket {
        private final @Nullable WaitListener waiter;

        CallTicket(long requestBytes, long deadlineInNanos, @Nullable WaitListener waiter) {
            super(requireNonNull(workload), call.priority(), call.caller(), requestBytes, deadlineInNanos);
            this.waiter = waiter;
        }

        @Override
        protected void onGranted() {
            requireNonNull(waiter).granted();
        }

        @Override
        protected void onRefused(RefusalReason reason) {
            call.countRefusal(reason, refusingKey());
            requireNonNull(waiter).refused(reason);
        }
    }
}
