package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.BatchedStream;
import io.github.rpcresources.call.internal.StreamTurns;
import io.github.rpcresources.slots.internal.ThreadQueue;
import io.github.rpcresources.slots.internal.ThreadWait;

/**
 * Gets an open stream the {@linkplain StreamTurns turns} in which its callbacks run, and decides how long each lasts. The
 * {@link DelayedListener} holds the callbacks meanwhile. A handler that has not seen a message asks for no more, so flow
 * control then holds the client back.
 *
 * <p>A turn belongs to whoever is delivering, and a batched stream keeps it to the end of a drain. A turn for a callback
 * that is due soon is parked, or a chatty stream would wait again for each message.
 */
final class Pacer {
    private final TrackedCall<?, ?> tracked;
    private final StreamTurns turns;
    private final Runnable endDrainsTurn = this::endDrainsTurn;

    // For whoever is delivering.
    private boolean drainHasTheTurn;
    private boolean wasReady;

    /** How long the latest message waited for its thread, until one has been delivered. */
    private volatile long threadWaitNanos;

    /** When the oldest message that no thread has seen was read, or 0. A race costs one reading. */
    private volatile long unseenSinceNanos;

    Pacer(TrackedCall<?, ?> tracked, StreamTurns turns) {
        this.tracked = tracked;
        this.turns = turns;
        turns.learnWaitsFrom(this::threadWait);
    }

    /** The transport has read a message. */
    void needsThread() {
        if (unseenSinceNanos == 0) {
            unseenSinceNanos = tracked.ledger.clocks().nanoTime();
        }
    }

    /** A message has come to the listener. */
    void hasThread() {
        long since = unseenSinceNanos;
        if (since != 0) {
            unseenSinceNanos = 0;
            threadWaitNanos = tracked.ledger.clocks().nanoTime() - since;
        }
    }

    private ThreadWait threadWait() {
        long nanos = threadWaitNanos;
        ThreadQueue queue = tracked.threadQueueAfter(nanos);
        return queue == null ? ThreadWait.NONE : new ThreadWait(0, nanos, queue);
    }

    boolean drainHasTheTurn() {
        return drainHasTheTurn;
    }

    /** Takes the parked turn, or a new one if a slot is free. */
    boolean tryTakeTurn() {
        return unpark() || turns.tryTake(tracked.active.priority());
    }

    boolean unpark() {
        return turns.unpark();
    }

    /**
     * Waits for a turn, with no thread, and parks it. Then the action runs, on some other call's thread. A call that has
     * been cancelled meanwhile may have had its last callback, so its turn ends at once. Or that may still be held, so
     * the action runs all the same.
     */
    void awaitTurn(Runnable whenOver) {
        turns.await(tracked.active.priority(), () -> {
            turns.park();
            if (tracked.isCancelled()) {
                turns.endParked();
            }
            whenOver.run();
        });
    }

    /** A callback that ran where it arrived is over. So is its turn, unless it is part of a drain. */
    void afterArrival() {
        DrainBracket drain = tracked.currentDrain();
        if (drain == null) {
            turns.end();
        } else {
            drainHasTheTurn = true;
            drain.afterDrain(endDrainsTurn);
        }
    }

    private void endDrainsTurn() {
        if (drainHasTheTurn) {
            drainHasTheTurn = false;
            turns.end();
        }
    }

    /** The stream is about to wait for something else, so it gives up a turn that it has kept. */
    void endKeptTurn() {
        endDrainsTurn();
        turns.endParked();
    }

    /** A callback that was held is over. What is left of its turn is parked if another is held, or a drain is on its way. */
    void afterReplay(boolean holdsMore) {
        BatchedStream batched = tracked.batched;
        if (turns.isUsedUp() || !(holdsMore || (batched != null && batched.hasMessageDue()))) {
            turns.end();
            return;
        }
        turns.park();
        if (!holdsMore) {
            endParkedTurnIfClosed();
        }
    }

    /** No drain may come after the stream has closed, to take a parked turn. */
    void endParkedTurnIfClosed() {
        if (tracked.life.isClosed()) {
            turns.endParked();
        }
    }

    /** The app has had a callback, in a turn or not. */
    void delivered(Callback.Kind kind) {
        if (threadWaitNanos != 0) {
            threadWaitNanos = 0;
        }
        if (kind == Callback.Kind.READY && !wasReady) {
            wasReady = true; // Most handlers ignore it, and beside it their messages would all seem slowed.
        } else if (kind.isWork()) {
            turns.noteWork();
        }
    }
}
