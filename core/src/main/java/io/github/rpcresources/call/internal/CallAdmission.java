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
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.slots.internal.Workload;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One call's dealings with the slot pool, and the only owner of its {@link CallState}.
 *
 * <p>Any thread may report any event, any number of times. Each is one compare-and-set, and the thread that wins it
 * does what the change implies. So a slot goes back exactly once, on whichever thread learns first that it is due, and
 * no executor has a part in that.
 */
public final class CallAdmission {
    private static final AtomicIntegerFieldUpdater<CallAdmission> STATE =
            AtomicIntegerFieldUpdater.newUpdater(CallAdmission.class, "state");
    private static final AtomicReferenceFieldUpdater<CallAdmission, @Nullable Ticket> TICKET =
            AtomicReferenceFieldUpdater.newUpdater(CallAdmission.class, Ticket.class, "ticket");

    private final DefaultSlotPool pool;
    private final @Nullable Workload workload;
    private final SlotUse use;
    private final Books books;
    private volatile int state;

    /** Set before the state says so, and dropped with the slot, since it leads to the transport's objects. */
    private volatile @Nullable Ticket ticket;

    private volatile @Nullable StreamTurns turns;

    /** The call's figures. */
    interface Books {
        @Nullable
        CallerAccount caller();

        /** Returns the call's CPU so far, or -1 if that is not known. */
        long cpuNanos();

        void recordWait(long nanos);

        void countRefusal(RefusalReason reason);

        /** The handler seems to have worked on, on some other thread, after its slot had gone back. */
        void countOutlivedSlot();

        /** A callback of an open stream found no slot free, and ran all the same. */
        void countRanPastLimit();

        long callsInFlight();

        /** Called once, after the slot has gone back. */
        void end(boolean served);
    }

    /** Hears how a wait ended, on some other call's thread, and must move to one of its own to act on it. */
    public interface Waiter {
        /** A slot is being kept for the call, until it calls {@link #takeGrant} or closes. */
        void granted();

        /** The call is to {@link #takeRefusal}. */
        void refused(RefusalReason reason);

        /** There was no wait. This comes on the thread that asked, but another may have seen the call as waiting. */
        void decidedAtOnce();
    }

    CallAdmission(DefaultSlotPool pool, @Nullable Workload workload, SlotUse use, Books books) {
        this.pool = pool;
        this.workload = workload;
        this.use = workload == null ? SlotUse.EXEMPT : use;
        this.books = books;
        STATE.lazySet(this, CallState.initial(this.use));
    }

    /** Returns whether a limit could hold this call back, as the settings now stand. */
    public boolean mayWait() {
        return workload != null && pool.mayWait(workload);
    }

    /** Refuses a call that is not ready to ask yet, if overload would shed it. Returns whether it did. */
    boolean shedEarly(Priority priority) {
        if (!isNew() || !pool.shedEarly(requireNonNull(workload), priority, books.caller())) {
            return false;
        }
        books.countRefusal(RefusalReason.OVERLOAD);
        return takeRefusal();
    }

    /**
     * Asks for a slot, inside a callback. Only the first call does anything.
     *
     * @param waiter null for a call that cannot wait, which is then admitted whatever the limits have become
     * @return the reason if the call is refused here and now, in which case the caller tells the client
     */
    public @Nullable RefusalReason ask(
            Priority priority, long requestBytes, long deadlineInNanos, @Nullable Waiter waiter) {
        if (!isNew()) {
            return null;
        }
        Ticket asked = new CallTicket(priority, requestBytes, deadlineInNanos, waiter);
        if (!TICKET.compareAndSet(this, null, asked)) {
            return null;
        }
        if (phase(apply(Event.ASK)) != NEW) {
            ticket = null;
            return null;
        }
        Ticket.Outcome outcome = waiter == null ? pool.arriveWithoutWaiting(asked) : pool.arrive(asked);
        if (outcome == Ticket.Outcome.QUEUED) {
            return null;
        }
        RefusalReason refusal = null;
        if (outcome == Ticket.Outcome.GRANTED) {
            takeGrant();
        } else {
            books.countRefusal(requireNonNull(asked.refusal()));
            refusal = takeRefusal() ? asked.refusal() : null;
        }
        if (waiter != null) {
            waiter.decidedAtOnce();
        }
        return refusal;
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

    /** Ends the call's wait with a refusal, of which its {@link Waiter} hears. Does nothing unless it is waiting. */
    public void refuseWaiting(RefusalReason reason) {
        Ticket held = ticket;
        if (held != null) {
            pool.refuseWaiting(held, reason);
        }
    }

    void enter() {
        apply(Event.ENTER);
    }

    void exit() {
        apply(Event.EXIT);
    }

    public void close() {
        apply(Event.CLOSE);
    }

    void letGo() {
        apply(Event.LET_GO);
    }

    /** {@code afterACancel} is not in the state, where the transport may have answered the app's close already. */
    void closeByApp(boolean afterACancel) {
        int before = apply(Event.CLOSE_AND_LET_GO);
        boolean suspect = use == SlotUse.WHOLE_CALL || use == SlotUse.FIRST_CALLBACK;
        if (suspect
                && !has(before, CallState.LET_GO)
                && CallState.isIdle(before)
                && isWithoutSlot(before)
                && (afterACancel
                        || (use == SlotUse.FIRST_CALLBACK
                                && books.callsInFlight() > pool.slotsFor(requireNonNull(workload))))) {
            books.countOutlivedSlot();
        }
    }

    /** The client has given up before any response. */
    void noteUnanswered() {
        int now = state;
        if (use == SlotUse.FIRST_CALLBACK && !has(now, CLOSED) && isWithoutSlot(now)) {
            books.countOutlivedSlot();
        }
    }

    private boolean isWithoutSlot(int seen) {
        return phase(seen) == ADMITTED && !holdsSlot(seen);
    }

    private boolean holdsSlot(int seen) {
        StreamTurns paced = turns;
        return phase(seen) == ADMITTED && (has(seen, HAS_TICKET | OCCUPYING) || (paced != null && paced.isHeld()));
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
    public StreamTurns resume() {
        StreamTurns made = newTurns(false);
        turns = made;
        return made;
    }

    private StreamTurns newTurns(boolean brief) {
        return new StreamTurns(pool, requireNonNull(workload), brief, books::cpuNanos, books::caller);
    }

    public void finish() {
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
        if (has(gained, OCCUPYING)) {
            if (pool.occupy(requireNonNull(workload))) {
                books.countRanPastLimit();
            }
        } else if (has(lost, OCCUPYING)) {
            pool.vacate(requireNonNull(workload));
        }
        if (has(lost, HAS_TICKET)) {
            release(requireNonNull(held), phase(after) == ADMITTED);
        }
        if (phase(before) == WAITING && phase(after) != WAITING) {
            long waitNanos = requireNonNull(held).waitNanos();
            if (phase(after) == ADMITTED || waitNanos > 0) {
                books.recordWait(waitNanos);
            }
        }
        if (has(gained, CLOSED)
                && use == SlotUse.UNTIL_CLOSED
                && has(after, HAS_TICKET)
                && !has(after, CallState.LET_GO)) {
            pool.abandonLater(requireNonNull(held), this::letGo);
        }
        if (has(gained, ENDED)) {
            books.end(phase(after) == ADMITTED);
        }
    }

    private void release(Ticket held, boolean ran) {
        ticket = null;
        if (use == SlotUse.UNTIL_CLOSED) {
            pool.forget(held);
        }
        if (ran && use != SlotUse.OPENING_ONLY) {
            held.finish(books.cpuNanos());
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

    private final class CallTicket extends Ticket {
        private final @Nullable Waiter waiter;

        CallTicket(Priority priority, long requestBytes, long deadlineInNanos, @Nullable Waiter waiter) {
            super(requireNonNull(workload), priority, books.caller(), requestBytes, deadlineInNanos);
            this.waiter = waiter;
        }

        @Override
        protected void onGranted() {
            requireNonNull(waiter).granted();
        }

        @Override
        protected void onRefused(RefusalReason reason) {
            books.countRefusal(reason);
            requireNonNull(waiter).refused(reason);
        }
    }
}
