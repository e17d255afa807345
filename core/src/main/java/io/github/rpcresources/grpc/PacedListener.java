package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.batching.internal.BatchedStream;
import io.github.rpcresources.call.internal.StreamTurns;
import io.grpc.Context;
import io.grpc.ServerCall;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets an open stream's callbacks run only in a {@linkplain StreamTurns turn}. With a slot free they run where they
 * arrive. Otherwise they are held, in order and with no thread, and replayed through all the app's interceptors. A
 * handler that has not seen a message asks for no more, so flow control then holds the client back.
 *
 * <p>The turn belongs to whoever is delivering. A batched stream keeps it to the end of a drain. A replay that has run
 * dry parks what is left of its turn if a drain is on its way, or a chatty stream would wait again for each message.
 *
 * <p>grpc-java gives a cancelled call nothing but its {@code onCancel}, and so does this, without waiting for a turn.
 */
final class PacedListener<Q> extends UniformListener<Q> {
    final DemandWindow demand;

    private final TrackedCall<Q, ?> tracked;
    private final StreamTurns turns;
    private final BooleanSupplier handlerHasStarted;
    private final Executor resumer;
    private final AtomicBoolean turnIsParked = new AtomicBoolean();
    private final Runnable endDrainsTurn = this::endDrainsTurn;

    @GuardedBy("this")
    private final Deque<Callback> held = new ArrayDeque<>(2);

    /** Whether callbacks are being held or replayed. Written under the lock. */
    private volatile boolean holding;

    /** Whether the replay has stopped to wait. The turn's grant or a cancel takes it up, whichever comes first. */
    @GuardedBy("this")
    private boolean awaitsTurn;

    // For whoever is delivering.
    private ServerCall.@Nullable Listener<Q> next;
    private Context context = Context.ROOT;
    private boolean drainHasTheTurn;
    private boolean wasReady;

    /** Whether a call with one request has yet to be given all of it. That happens in the slot that admits it. */
    private boolean awaitsItsRequest;

    PacedListener(TrackedCall<Q, ?> tracked, StreamTurns turns, BooleanSupplier handlerHasStarted, Executor resumer) {
        this.tracked = tracked;
        this.turns = turns;
        this.handlerHasStarted = handlerHasStarted;
        this.resumer = resumer;
        this.demand = new DemandWindow(tracked::requestFromTransport, tracked::requestBytes);
        this.awaitsItsRequest = tracked.getMethodDescriptor().getType().clientSendsOneMessage();
        tracked.paceWith(this);
    }

    /** Call it in the context that the callbacks are to have. */
    ServerCall.Listener<Q> start(ServerCall.Listener<Q> interceptors) {
        next = interceptors;
        context = Context.current();
        return this;
    }

    @Override
    public void onMessage(Q request) {
        if (drainHasTheTurn) {
            deliver(Callback.Kind.MESSAGE, request);
        } else {
            super.onMessage(request);
        }
    }

    @Override
    void on(Callback.Kind kind, @Nullable Object argument) {
        if (holding) {
            hold(Callback.keep(kind, argument));
        } else if (!needsATurn(kind)) {
            deliver(kind, argument);
        } else if (!tryTakeTurn()) {
            hold(Callback.keep(kind, argument));
        } else if (tracked.currentDrain() != null) {
            drainHasTheTurn = true;
            requireNonNull(tracked.currentDrain()).afterDrain(endDrainsTurn);
            deliver(kind, argument);
        } else {
            try {
                deliver(kind, argument);
            } finally {
                turns.end();
            }
        }
    }

    private void endDrainsTurn() {
        drainHasTheTurn = false;
        turns.end();
    }

    private boolean needsATurn(Callback.Kind kind) {
        return isWork(kind) && !awaitsItsRequest && !drainHasTheTurn && handlerHasStarted.getAsBoolean();
    }

    private static boolean isWork(Callback.Kind kind) {
        return kind == Callback.Kind.MESSAGE || kind == Callback.Kind.HALF_CLOSE || kind == Callback.Kind.READY;
    }

    private boolean tryTakeTurn() {
        return unpark() || turns.tryTake(tracked.active.priority());
    }

    private boolean unpark() {
        return turnIsParked.get() && turnIsParked.compareAndSet(true, false);
    }

    private void hold(Callback callback) {
        synchronized (this) {
            held.add(callback);
            if (holding && !(callback.kind() == Callback.Kind.CANCEL && takeUpReplay())) {
                return;
            }
            holding = true;
        }
        replay(false);
    }

    /** Delivers what is held for as long as turns are to be had, and then waits for one. */
    private void replay(boolean startsWithATurn) {
        boolean hasTurn = startsWithATurn;
        Throwable first = null;
        for (Callback head = peekOrStop(); head != null; head = peekOrStop()) {
            if (!hasTurn && needsATurn(head.kind()) && !tracked.isCancelled()) {
                hasTurn = tryTakeTurn();
                if (!hasTurn && stopReplay()) {
                    turns.await(tracked.active.priority(), this::turnGranted);
                    break;
                }
            }
            Throwable thrown = replayFirst();
            tracked.log(first == null ? null : thrown);
            first = first == null ? thrown : first;
            hasTurn = hasTurn && keepsTurn();
        }
        endParkedTurnIfClosed();
        tracked.logOrThrow(first);
    }

    /** Returns false if the call has been cancelled, since its {@code onCancel} may be held already. */
    private synchronized boolean stopReplay() {
        awaitsTurn = !tracked.isCancelled();
        return awaitsTurn;
    }

    private synchronized boolean takeUpReplay() {
        boolean stopped = awaitsTurn;
        awaitsTurn = false;
        return stopped;
    }

    private void turnGranted() {
        if (takeUpReplay()) {
            resumer.execute(() -> replay(true));
        } else {
            turns.end();
        }
    }

    private @Nullable Throwable replayFirst() {
        Callback callback;
        synchronized (this) {
            callback = held.remove();
        }
        if (isWork(callback.kind()) && tracked.isCancelled()) {
            return null;
        }
        Context previous = context.attach();
        try {
            deliver(callback.kind(), callback.argument());
            return null;
        } catch (Throwable t) {
            tracked.closeAfterReplayThrew(t);
            return t;
        } finally {
            context.detach(previous);
        }
    }

    /** Returns true if the turn goes on to the next held callback. Otherwise it ends the turn, or parks it. */
    private boolean keepsTurn() {
        boolean usedUp = turns.isUsedUp();
        if (!usedUp && holdsMore()) {
            return true;
        }
        BatchedStream batched = tracked.batched;
        if (!usedUp && batched != null && batched.hasMessageDue()) {
            turnIsParked.set(true);
        } else {
            turns.end();
        }
        return false;
    }

    private synchronized boolean holdsMore() {
        return !held.isEmpty();
    }

    /** Returns the next held callback. If there is none, callbacks pass straight through again. */
    private synchronized @Nullable Callback peekOrStop() {
        holding = !held.isEmpty();
        return held.peek();
    }

    /** No drain may come after the stream has closed, to take a parked turn. */
    void endParkedTurnIfClosed() {
        if (tracked.active.life().isClosed() && unpark()) {
            turns.end();
        }
    }

    private void deliver(Callback.Kind kind, @Nullable Object argument) {
        awaitsItsRequest &= kind != Callback.Kind.HALF_CLOSE;
        if (kind == Callback.Kind.READY && !wasReady) {
            wasReady = true; // Most handlers ignore it, and beside it their messages would all seem slowed.
        } else if (isWork(kind)) {
            turns.noteWork();
        }
        try {
            kind.deliver(requireNonNull(next), argument);
        } finally {
            if (kind == Callback.Kind.MESSAGE) {
                demand.handled();
            }
        }
    }
}
