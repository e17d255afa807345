package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Turn;
import io.github.rpcresources.slots.internal.Workload;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The slots that a paced stream takes for its callbacks, one turn at a time. One thread at a time may use it, apart from
 * {@link #isHeld}.
 */
public final class StreamTurns {
    /** Handing a slot on costs tens of microseconds, so a stream of quick messages keeps one for this long. */
    private static final long TURN_NANOS = 1_000_000;

    private final DefaultSlotPool pool;
    private final Workload workload;
    private final boolean brief;
    private final LongSupplier cpuNanos;
    private final Supplier<@Nullable CallerAccount> caller;
    private volatile @Nullable Turn held;
    private long cpuBeforeNanos;
    private boolean worked;

    /**
     * @param brief true if a turn is for a few messages, and false if it is for the whole of a handler
     * @param cpuNanos gives the call's CPU so far, or -1 if that is not known
     */
    StreamTurns(
            DefaultSlotPool pool,
            Workload workload,
            boolean brief,
            LongSupplier cpuNanos,
            Supplier<@Nullable CallerAccount> caller) {
        this.caller = caller;
        this.pool = pool;
        this.workload = workload;
        this.brief = brief;
        this.cpuNanos = cpuNanos;
    }

    /** Takes a turn, if a slot is free. */
    public boolean tryTake(Priority priority) {
        CallerAccount visitor = caller.get();
        if (visitor != null) {
            visitor.noteVisit();
        }
        Turn turn = new StreamTurn(priority, () -> {});
        boolean granted = pool.tryTurn(turn);
        if (granted) {
            begin(turn);
        }
        return granted;
    }

    /** Waits for a turn. Once it is held the action runs, on some other call's thread, and must move to one of its own. */
    public void await(Priority priority, Runnable whenHeld) {
        pool.awaitTurn(new StreamTurn(priority, whenHeld));
    }

    private void begin(Turn turn) {
        cpuBeforeNanos = cpuNanos.getAsLong();
        worked = false;
        held = turn;
    }

    /** Only a turn in which this is called tells the limit how long the method's work takes. */
    public void noteWork() {
        worked = true;
    }

    public boolean isHeld() {
        return held != null;
    }

    /** Returns whether the turn that is held has lasted long enough. */
    public boolean isUsedUp() {
        return pool.heldNanos(requireNonNull(held)) >= TURN_NANOS;
    }

    /** Gives back the turn, if one is held. */
    public void end() {
        Turn turn = held;
        if (turn == null) {
            return;
        }
        held = null;
        if (worked) {
            long cpu = cpuNanos.getAsLong();
            turn.finish(cpu < 0 ? -1 : cpu - cpuBeforeNanos);
        } else {
            turn.abandon();
        }
    }

    private final class StreamTurn extends Turn {
        private final Runnable whenHeld;

        StreamTurn(Priority priority, Runnable whenHeld) {
            super(workload, priority, caller.get());
            this.whenHeld = whenHeld;
        }

        @Override
        protected boolean mayBeLentASlot() {
            return brief;
        }

        @Override
        protected void onGranted() {
            begin(this);
            whenHeld.run();
        }
    }
}
