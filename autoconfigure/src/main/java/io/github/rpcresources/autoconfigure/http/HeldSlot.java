package io.github.rpcresources.autoconfigure.http;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.call.internal.ActiveRequest;
import io.github.rpcresources.call.internal.StreamTurns;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An admitted request's slot, which is for work and not for waiting.
 *
 * <p>The request is <em>idle</em> while no thread works for it, or while its thread waits for the client. Once that adds
 * up to the pool's {@code abandonAfter}, the slot <em>lapses</em>: it goes back, and the request goes on. If the rest of
 * its body arrives after that, the work is still to come, so it waits for a slot once more.
 *
 * <p>A stream's slot lapses sooner, once two looks in a row find it idle, since its first event may never come. It does not
 * go back at once, because a thread may be about to start on that event. That thread may as well be blocked for one, so all of a
 * stream's time counts towards {@code abandonAfter}.
 *
 * <p>A reader cannot tell that it has read the last of the body, and nor can a stream of unknown length. So it takes a slot whenever it has read something, and that
 * slot lapses as soon as it waits for more, any number of times.
 *
 * <p>Any thread may report any event. The pool is never called under the monitor.
 */
final class HeldSlot {
    private static final CompletableFuture<Boolean> NOT_NEEDED = CompletableFuture.completedFuture(false);
    private static final int BRIEF_IDLE_LOOKS = 2;

    private enum State {
        HELD,
        LAPSED,
        REGAINING,
        REGAINED,
        RELEASED
    }

    private final HttpCall call;
    private final IdleRequests idleRequests;
    private final AtomicInteger workers = new AtomicInteger();
    private volatile boolean waitingForClient;
    private volatile boolean streams;
    private volatile boolean bodyMayGoOn;

    /** Changed under the monitor. */
    private volatile State state = State.HELD;

    @GuardedBy("this")
    private @Nullable StreamTurns turn;

    @GuardedBy("this")
    private long idleNanos;

    @GuardedBy("this")
    private long lookedAtNanos;

    @GuardedBy("this")
    private int idleLooks;

    private HeldSlot(HttpCall call, IdleRequests idleRequests) {
        this.call = call;
        this.idleRequests = idleRequests;
    }

    /** Takes over the slot of a call that has just been admitted. */
    static HeldSlot of(HttpCall call, IdleRequests idleRequests) {
        var slot = new HeldSlot(call, idleRequests);
        if (call.givesSlotBackEarly()) {
            slot.startWatch();
        }
        return slot;
    }

    private synchronized void startWatch() {
        idleNanos = 0;
        idleLooks = 0;
        lookedAtNanos = idleRequests.nanoTime();
        idleRequests.add(this);
    }

    void beginWork() {
        workers.incrementAndGet();
    }

    void endWork() {
        workers.decrementAndGet();
    }

    void setWaitingForClient(boolean waiting) {
        waitingForClient = waiting;
    }

    /** The response is a stream. */
    void markAsStream() {
        streams = true;
    }

    /** {@code followed} tells whether the request's work has been followed to a thread that is still at it. */
    boolean isIdle(Predicate<ActiveRequest> followed) {
        return waitingForClient || (workers.get() == 0 && !followed.test(call.active()));
    }

    /** Takes the time since the last look as idle or not, and returns whether the slot is due to lapse. */
    synchronized boolean look(long nowNanos, boolean idle, long allowedNanos) {
        idleNanos += idle || streams ? nowNanos - lookedAtNanos : 0;
        lookedAtNanos = nowNanos;
        idleLooks = idle && (streams || (bodyMayGoOn && waitingForClient)) ? idleLooks + 1 : 0;
        return idleNanos >= allowedNanos || idleLooks >= BRIEF_IDLE_LOOKS;
    }

    void lapse() {
        giveBack(true);
    }

    /** Returns whether the request has taken a slot again without knowing that all of its body has come. */
    boolean isRegainedEarly() {
        return bodyMayGoOn && state == State.REGAINED;
    }

    boolean hasLapsed() {
        return state == State.LAPSED;
    }

    /** The response is on its way out. */
    void releaseEarly() {
        if (call.givesSlotBackEarly()) {
            giveBack(false);
        }
    }

    /** The request has left admission. */
    void finish() {
        giveBack(false);
        call.finish();
    }

    private void giveBack(boolean lapsing) {
        StreamTurns held;
        synchronized (this) {
            if (lapsing && state != State.HELD && state != State.REGAINED) {
                return;
            }
            state = lapsing && (state == State.HELD || bodyMayGoOn) ? State.LAPSED : State.RELEASED;
            held = turn;
            turn = null;
            idleRequests.remove(this);
        }
        call.release();
        if (held != null) {
            held.end();
        }
    }

    /**
     * The body has arrived, or may have. The result tells whether a slot was taken, once the work may go on, perhaps on some
     * other call's thread.
     */
    CompletableFuture<Boolean> regain(boolean bodyEnded) {
        synchronized (this) {
            bodyMayGoOn = !bodyEnded;
            if (state != State.LAPSED) {
                return NOT_NEEDED;
            }
            state = State.REGAINING;
        }
        var regained = new CompletableFuture<Boolean>();
        StreamTurns turns = call.resume();
        Runnable whenHeld = () -> regained.complete(keep(turns));
        if (turns.tryTake(call.priority())) {
            whenHeld.run();
        } else {
            turns.await(call.priority(), whenHeld);
        }
        return regained;
    }

    /** Returns false if the request has ended while it waited. */
    private boolean keep(StreamTurns held) {
        synchronized (this) {
            if (state == State.REGAINING) {
                state = State.REGAINED;
                turn = held;
                startWatch();
                return true;
            }
        }
        held.end();
        return false;
    }
}
