package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.ThreadWait;
import io.github.rpcresources.slots.internal.Turn;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.time.internal.Wait;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The slots that a paced stream takes for its callbacks, one turn at a time. One thread at a time may use it, apart from
 * {@link #isHeld} and {@link #endParked}.
 *
 * <p>A turn that is kept between two callbacks is <em>parked</em>. Another thread may be ending that while the stream takes
 * its next, so each turn has its own figures, and ending one leaves any other alone.
 */
public final class StreamTurns {
    /** Handing a slot on costs tens of microseconds, so a stream of quick messages keeps one for this long. */
    private static final long TURN_NANOS = 1_000_000;

    private final DefaultSlotPool pool;
    private final Workload workload;
    private final boolean brief;
    private final LongSupplier cpuNanos;
    private final Supplier<@Nullable CallerAccount> caller;
    private final Supplier<Wait> waits;
    private final AtomicReference<@Nullable StreamTurn> held = new AtomicReference<>();
    private final AtomicReference<@Nullable StreamTurn> parked = new AtomicReference<>();

    private Supplier<ThreadWait> threadWait = () -> ThreadWait.NONE;

    /**
     * @param brief true if a turn is for a few messages, and false if it is for the whole of a handler
     * @param cpuNanos gives the call's CPU so far, or -1 if that is not known
     * @param waits tells the call that it has begun to wait
     */
    StreamTurns(
            DefaultSlotPool pool,
            Workload workload,
            boolean brief,
            LongSupplier cpuNanos,
            Supplier<@Nullable CallerAccount> caller,
            Supplier<Wait> waits) {
        this.waits = waits;
        this.caller = caller;
        this.pool = pool;
        this.workload = workload;
        this.brief = brief;
        this.cpuNanos = cpuNanos;
    }

    /** Says how to learn, for each turn, what the stream met on the way to its thread. Call it before the first. */
    public void learnWaitsFrom(Supplier<ThreadWait> wait) {
        threadWait = wait;
    }

    /** Takes a turn, if a slot is free. */
    public boolean tryTake(Priority priority) {
        CallerAccount visitor = caller.get();
        if (visitor != null) {
            visitor.noteVisit();
        }
        var turn = new StreamTurn(priority, () -> {});
        boolean granted = pool.tryTurn(turn);
        if (granted) {
            turn.begin();
        }
        return granted;
    }

    /** Waits for a turn. Once it is held the action runs, on some other call's thread, and must move to one of its own. */
    public void await(Priority priority, Runnable whenHeld) {
        Wait wait = waits.get();
        pool.awaitTurn(new StreamTurn(priority, () -> {
            wait.end();
            whenHeld.run();
        }));
    }

    /** Parks the turn that is held. It is no longer the caller's to use or to end. */
    public void park() {
        parked.set(held.get());
    }

    /** Takes the parked turn, if there is one. The caller must end it or park it again. */
    public boolean unpark() {
        StreamTurn turn = parked.get() == null ? null : parked.getAndSet(null);
        if (turn != null) {
            turn.resumed();
        }
        return turn != null;
    }

    /** Gives back the parked turn, if there is one. */
    public void endParked() {
        end(parked.getAndSet(null));
    }

    /** Only a turn in which this is called tells the limit how long the method's work takes. */
    public void noteWork() {
        StreamTurn turn = held.get();
        if (turn != null) {
            turn.worked = true;
        }
    }

    boolean isHeld() {
        return held.get() != null;
    }

    /** Returns whether the turn has lasted long enough, or was ended for a sender that had to wait. */
    public boolean isUsedUp() {
        StreamTurn turn = held.get();
        return turn == null || pool.heldNanos(turn) >= TURN_NANOS;
    }

    /** Gives back the turn, if one is held. */
    public void end() {
        end(held.get());
    }

    private void end(@Nullable StreamTurn turn) {
        if (turn == null) {
            return;
        }
        held.compareAndSet(turn, null);
        if (turn.worked) {
            long cpu = cpuNanos.getAsLong();
            turn.finish(cpu < 0 ? -1 : cpu - turn.cpuBeforeNanos);
        } else {
            turn.abandon();
        }
    }

    private final class StreamTurn extends Turn {
        private final Runnable whenHeld;
        private long cpuBeforeNanos;
        private boolean worked;

        StreamTurn(Priority priority, Runnable whenHeld) {
            super(workload, priority, caller.get());
            this.whenHeld = whenHeld;
            cameAfter(threadWait.get());
        }

        void begin() {
            cpuBeforeNanos = cpuNanos.getAsLong();
            held.set(this);
        }

        @Override
        protected boolean mayBeLentASlot() {
            return brief;
        }

        @Override
        protected void onGranted() {
            begin();
            whenHeld.run();
        }
    }
}
