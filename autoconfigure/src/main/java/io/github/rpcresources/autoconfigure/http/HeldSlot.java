package io.github.rpcresources.autoconfigure.http;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.Call;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A request's slot, which is for work and not for waiting.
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

    private final Call call;
    private final Admission admission;
    private final boolean goesBackEarly;
    private final IdleRequests idleRequests;
    private final AtomicInteger workers = new AtomicInteger();
    private volatile boolean waitingForClient;
    private volatile boolean streams;
    private volatile boolean bodyMayGoOn;

    /** Changed under the monitor. */
    private volatile State state = State.HELD;

    /** Gives back the slot that was regained. */
    @GuardedBy("this")
    private @Nullable Runnable regained;

    @GuardedBy("this")
    private long idleNanos;

    @GuardedBy("this")
    private long lookedAtNanos;

    @GuardedBy("this")
    private int idleLooks;

    /** {@code goesBackEarly} is false for a slot that is kept to the request's end, however it streams or waits. */
    HeldSlot(Call call, Admission admission, boolean goesBackEarly, IdleRequests idleRequests) {
        this.call = call;
        this.admission = admission;
        this.goesBackEarly = goesBackEarly;
        this.idleRequests = idleRequests;
    }

    Call call() {
        return call;
    }

    Admission admission() {
        return admission;
    }

    /** The request has been admitted. */
    synchronized void begin() {
        if (goesBackEarly && state == State.HELD) {
            startWatch();
        }
    }

    private synchronized void startWatch() {
        idleNanos = 0;
        idleLooks = 0;
        lookedAtNanos = System.nanoTime();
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
    boolean isIdle(Predicate<Call> followed) {
        return waitingForClient || (workers.get() == 0 && !followed.test(call));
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
        if (goesBackEarly) {
            giveBack(false);
        }
    }

    /** The request has left admission. */
    void finish() {
        giveBack(false);
    }

    private void giveBack(boolean lapsing) {
        Runnable held;
        synchronized (this) {
            if (lapsing && state != State.HELD && state != State.REGAINED) {
                return;
            }
            state = lapsing && (state == State.HELD || bodyMayGoOn) ? State.LAPSED : State.RELEASED;
            held = regained;
            regained = null;
            idleRequests.remove(this);
        }
        admission.release();
        if (held != null) {
            held.run();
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
        return admission.regain().thenApply(this::keep);
    }

    /** Returns false if the request has ended while it waited. */
    private boolean keep(Runnable giveBack) {
        synchronized (this) {
            if (state == State.REGAINING) {
                state = State.REGAINED;
                regained = giveBack;
                startWatch();
                return true;
            }
        }
        giveBack.run();
        return false;
    }
}
