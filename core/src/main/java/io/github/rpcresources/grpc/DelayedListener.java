package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.call.internal.CallLife;
import io.github.rpcresources.call.internal.StreamTurns;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.slots.RefusalReason;
import io.grpc.Context;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The outermost listener of a call that may have to wait. It lets callbacks run only while the call has a slot: first the
 * one that admits it, and then, if it is a stream with a {@link Pacer}, one for each turn. A stream's also wait for its {@link CapHold}. Meanwhile it holds them, in order
 * and with no thread. It replays them through all the app's interceptors, so that the handler finds their thread-locals
 * in place.
 *
 * <p>While any are held, two parties deliver: grpc-java's executor, and the thread that ends the wait. No thread is
 * dedicated to the queue, and none waits for it: whoever finds it free runs what is due, and the other only adds. Once the
 * call is decided and the queue has run dry, callbacks pass straight through, until one finds no turn.
 */
final class DelayedListener<Q> extends UniformListener<Q> implements CallLife.WaitListener {
    /** Null unless the call is a stream whose callbacks take turns. */
    final @Nullable Pacer pacer;

    /** Null unless the call is a stream whose later callbacks may have to wait. */
    final @Nullable DemandWindow demand;

    /** Null unless the call is a stream that began while some caller had a cap. */
    private final @Nullable CapHold caps;

    private final ServerWiring wiring;
    private final TrackedCall<Q, ?> tracked;
    private final CallLife admission;
    private final AdmissionGates gates;
    private final boolean singleRequest;
    private final ShieldedContext context = new ShieldedContext();

    @GuardedBy("this")
    private final Deque<Callback> callbacks = new ArrayDeque<>(4);

    /** What to do about the end of the wait. It goes ahead of the callbacks. */
    @GuardedBy("this")
    private @Nullable Runnable decision;

    /** Whether a turn has been asked for, of the pool or of the caller's caps, and has not come. No other may be taken meanwhile, even after a cancel. */
    @GuardedBy("this")
    private boolean awaitsTurn;

    private volatile State state = State.RUNNING;

    // For the thread that is running.
    private ServerCall.@Nullable Listener<Q> next;
    private Progress progress = Progress.NOTHING;

    /** Whether all that came while the call waited to be admitted has had its chance to run in that slot. */
    private boolean isOpen;

    /** What the interceptors have been given. */
    private enum Progress {
        NOTHING,
        A_REQUEST,
        THE_HALF_CLOSE
    }

    private enum State {
        IDLE,
        /** A thread is delivering callbacks, or is still starting the call. */
        RUNNING,
        PASSING_THROUGH
    }

    DelayedListener(ServerWiring wiring, TrackedCall<Q, ?> tracked, @Nullable CapHold caps) {
        this.wiring = wiring;
        this.tracked = tracked;
        this.gates = tracked.gates;
        this.singleRequest = tracked.hasOneRequest();
        this.admission = tracked.life;
        StreamTurns turns = admission.pace();
        this.pacer = turns == null ? null : new Pacer(tracked, turns);
        this.caps = caps;
        this.demand = pacer == null && caps == null
                ? null
                : new DemandWindow(tracked::requestFromTransport, tracked::requestBytes);
    }

    ServerCall.Listener<Q> start(Supplier<ServerCall.Listener<Q>> interceptors) {
        Context previous = context.attach();
        try {
            next = interceptors.get();
        } finally {
            context.detach(previous);
            if (next == null) {
                context.end();
            }
        }
        tracked.log(runQueue());
        return this;
    }

    /** Call it once the app has been given {@code onComplete}, and no sooner. */
    void endContext() {
        context.end();
    }

    synchronized boolean holdsTheHalfClose() {
        return callbacks.contains(Callback.HALF_CLOSE);
    }

    /** Returns whether the call has been admitted, and its gate holds nothing back. */
    private boolean hasStartedHandler() {
        return !gates.isEmpty() && admission.isAdmitted() && !gates.isHolding();
    }

    boolean isPassingThrough() {
        return state == State.PASSING_THROUGH;
    }

    @Override
    void on(Callback.Kind kind, @Nullable Object argument) {
        if (kind == Callback.Kind.MESSAGE) {
            tracked.messageHasThread();
        }
        if (isPassingThrough() && tryPassOn(kind, argument)) {
            return;
        }
        if (kind.isLast()) {
            tracked.life.close(); // A call that is still waiting gives up, so that this can be delivered.
        }
        if (kind == Callback.Kind.MESSAGE && tracked.ledger.isEnabled()) {
            // Its parsing is billed along with the callback that follows, and on this thread none may.
            AccountStack accounts = tracked.ledger.accountStack();
            accounts.exit(accounts.enterCallback(tracked.active));
        }
        Callback callback = Callback.keep(kind, argument);
        synchronized (this) {
            callbacks.add(callback);
            if (state == State.RUNNING) {
                return;
            }
            state = State.RUNNING;
        }
        Throwable thrown = runQueue();
        if (thrown instanceof RuntimeException e) {
            throw e;
        }
        tracked.logOrThrow(thrown);
    }

    /** Returns false if the callback needs a turn, and no slot is free or its caller is past a cap. */
    private boolean tryPassOn(Callback.Kind kind, @Nullable Object argument) {
        if (isPastCap(kind)) {
            return false;
        }
        if (pacer == null || pacer.drainHasTheTurn() || !needsATurn(kind)) {
            deliver(kind, argument);
            return true;
        }
        if (!pacer.tryTakeTurn()) {
            return false;
        }
        try {
            deliver(kind, argument);
        } finally {
            pacer.afterArrival();
        }
        return true;
    }

    private boolean isPastCap(Callback.Kind kind) {
        boolean past = caps != null && needsATurn(kind) && !caps.tryPass(kind);
        if (past && pacer != null) {
            pacer.endKeptTurn();
        }
        return past;
    }

    /** A call with one request is given all of it in the slot that admits it. */
    private boolean needsATurn(Callback.Kind kind) {
        return kind.isWork() && (!singleRequest || progress == Progress.THE_HALF_CLOSE) && hasStartedHandler();
    }

    @Override
    public void granted() {
        tracked.resume(() -> decide(this::resume));
    }

    @Override
    public void refused(RefusalReason reason) {
        wiring.engine()
                .threads()
                .refuseCall(() -> decide(() -> {
                    if (admission.takeRefusal()) {
                        gates.refuse(reason);
                    }
                }));
    }

    @Override
    public void decidedAtOnce() {
        resumeIfIdle();
    }

    /** A stream that may have given up its thread goes back through the executor's queue, even if it has yet to leave. */
    private void turnGranted() {
        if (tracked.metShortage()) {
            tracked.resume(() -> {
                stopAwaitingTurn();
                decide(() -> {});
            });
        } else {
            stopAwaitingTurn();
            resumeIfIdle();
        }
    }

    private synchronized void stopAwaitingTurn() {
        awaitsTurn = false;
    }

    private void resumeIfIdle() {
        synchronized (this) {
            if (state != State.IDLE || callbacks.isEmpty()) {
                return;
            }
        }
        tracked.resume(() -> decide(() -> {}));
    }

    private void decide(Runnable action) {
        synchronized (this) {
            decision = action;
            if (state != State.IDLE) {
                return;
            }
            state = State.RUNNING;
        }
        tracked.logOrThrow(runQueue());
    }

    /**
     * Runs all that is due, and returns the first throw. Until the call is open that counts as one callback, so that a
     * stream keeps its slot throughout. Later each is its own, so that a turn knows its CPU when it ends.
     */
    private @Nullable Throwable runQueue() {
        boolean asOneCallback = !isOpen;
        Runnable step = nextStep();
        if (step == null) {
            return null;
        }
        Throwable first = null;
        Context previous = context.attach();
        int mark = asOneCallback ? tracked.active.enter() : 0;
        try {
            for (; step != null; step = nextStep()) {
                try {
                    step.run();
                } catch (Throwable t) {
                    tracked.log(first == null ? null : t);
                    first = first == null ? t : first;
                    tracked.closeAfterThrow(TrackedCall.statusAfter(t));
                }
            }
        } finally {
            if (asOneCallback) {
                tracked.active.exit(mark);
            }
            context.detach(previous);
        }
        return first;
    }

    private synchronized @Nullable Runnable nextStep() {
        Runnable decided = decision;
        if (decided != null) {
            decision = null;
            return decided;
        }
        Callback head = callbacks.peek();
        boolean asksNext = singleRequest && admission.isNew();
        boolean complete = asksNext && Callback.completeTheRequest(callbacks);
        if (complete && !gates.isEmpty()) {
            return gates::ask;
        }
        // With no gate yet, an interceptor may need the request in order to start the call. The gate will then ask.
        boolean holdsRequest = asksNext
                && !complete
                && head != null
                && head.kind() == Callback.Kind.MESSAGE
                && progress == Progress.NOTHING;
        if (holdsRequest && tracked.wantsOnlyOneMessage()) {
            return () -> tracked.request(1); // Or a second request would keep the half-close from ever coming.
        }
        if (head == null || holdsRequest || admission.isWaiting() || (awaitsTurn && !tracked.isCancelled())) {
            boolean done = head == null && (admission.isAdmitted() || admission.isRejected());
            boolean passesThrough = done && !gates.isHolding() && !awaitsTurn;
            isOpen |= passesThrough || awaitsTurn;
            state = passesThrough ? State.PASSING_THROUGH : State.IDLE;
            return null;
        }
        callbacks.remove();
        return demand == null ? () -> deliver(head.kind(), head.argument()) : () -> replayOfStream(head);
    }

    /** grpc-java gives a cancelled call nothing but its last callback. So does this, without waiting for a turn. */
    private void replayOfStream(Callback callback) {
        boolean dropped = needsATurn(callback.kind()) && tracked.isCancelled();
        if (!dropped && !admission.isClosed() && isPastCap(callback.kind())) {
            putBack(callback);
            requireNonNull(caps).await(callback.kind(), this::turnGranted);
        } else if (pacer != null) {
            replayInTurn(pacer, callback, dropped);
        } else if (!dropped) {
            deliver(callback.kind(), callback.argument());
        }
    }

    private synchronized void putBack(Callback callback) {
        callbacks.addFirst(callback);
        awaitsTurn = true;
    }

    private void replayInTurn(Pacer turns, Callback callback, boolean dropped) {
        boolean wantsATurn = needsATurn(callback.kind()) && !dropped;
        boolean hasTurn = wantsATurn ? turns.tryTakeTurn() : turns.unpark();
        if (wantsATurn && !hasTurn) {
            putBack(callback);
            turns.awaitTurn(this::turnGranted);
            return;
        }
        try {
            if (!dropped) {
                deliver(callback.kind(), callback.argument());
            }
        } finally {
            if (hasTurn) {
                turns.afterReplay(holdsMore());
            }
        }
    }

    private synchronized boolean holdsMore() {
        return !callbacks.isEmpty();
    }

    private void deliver(Callback.Kind kind, @Nullable Object argument) {
        if (kind == Callback.Kind.HALF_CLOSE) {
            if (progress == Progress.THE_HALF_CLOSE) {
                return;
            }
            progress = Progress.THE_HALF_CLOSE;
        } else if (kind == Callback.Kind.MESSAGE && progress == Progress.NOTHING) {
            progress = Progress.A_REQUEST;
        }
        Context previous = context.attach();
        try {
            kind.deliver(requireNonNull(next), argument);
        } finally {
            if (pacer != null) {
                pacer.delivered(kind);
            }
            if (caps != null && kind.isWork()) {
                caps.delivered();
            }
            if (demand != null && kind == Callback.Kind.MESSAGE) {
                demand.handled();
            }
            context.detach(previous);
        }
    }

    private void resume() {
        admission.resumed();
        if (context.isCancelled()) {
            tracked.life.close();
        }
        if (!admission.takeGrant() || !gates.isHolding()) {
            return;
        }
        if (singleRequest && holdsTheHalfClose()) {
            return;
        }
        try {
            // Allowed at any time. It carries the interceptors' thread-locals to what the gate holds.
            takeHeldReady();
            deliver(Callback.Kind.READY, null);
            releaseIfNotForwarded();
        } catch (RuntimeException | Error e) {
            if (!gates.failedToStartWith(e)) {
                throw e;
            }
            reportFailedStart(e);
        }
    }

    /** An interceptor may swallow {@code onReady}. One that works on a thread of its own gets time to pass it on. */
    private void releaseIfNotForwarded() {
        if (gates.wereReachedInACallback()) {
            gates.release();
        } else {
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run)
                    .execute(() -> {
                        if (gates.isHolding()) {
                            tracked.resume(() -> decide(gates::release));
                        }
                    });
        }
    }

    private synchronized void takeHeldReady() {
        if (Callback.READY.equals(callbacks.peek())) {
            callbacks.remove();
        }
    }

    /** Interceptors that map a handler's exceptions catch them in startCall, which is long over, or in onHalfClose. */
    private void reportFailedStart(Throwable cause) {
        try {
            deliver(Callback.Kind.HALF_CLOSE, null);
        } catch (RuntimeException unmapped) {
            tracked.log(unmapped == cause ? null : unmapped);
        }
        if (!admission.isClosed()) {
            tracked.closeAfterThrow(Status.fromThrowable(cause));
            tracked.log(cause);
        }
    }
}
