package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallLife;
import io.github.rpcresources.call.internal.CallStoppedException;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.util.internal.Clocks;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The innermost listener, which lets nothing through to the handler until the call has a slot.
 *
 * <p>Where the client streams, the handler runs as it starts, so the gate asks first and starts it late. Otherwise it
 * asks once the request is complete. The {@link DelayedListener} normally holds callbacks further out, so little ever
 * waits here: only what an interceptor took in before it started the call.
 *
 * <p>Callbacks come one at a time. While some are held, the lock keeps them apart from {@link #release}.
 */
final class AdmissionGate<Q, R> extends UniformListener<Q> {
    /** The gate of the handler's previous start, if it had one. */
    final @Nullable AdmissionGate<?, ?> earlier;

    private final TrackedCall<?, ?> tracked;
    private final ActiveCall call;

    /** The call as the handler sees it, inside all the interceptors. */
    private final ServerCall<Q, R> innerCall;

    private final Metadata innerHeaders;
    private final ServerCallHandler<Q, R> next;
    private final boolean reachedInACallback;
    private final Context context = Context.current();

    /** Null if the call cannot wait, and so has nothing to hold. */
    private final @Nullable Lock lock;

    private ServerCall.@Nullable Listener<Q> handler;

    @GuardedBy("this")
    private boolean closed;

    /** Null unless callbacks, or the handler's start, are being held. Written under the lock. */
    private volatile @Nullable Queue<Callback> held;

    AdmissionGate(
            TrackedCall<?, ?> tracked,
            ServerCall<Q, R> innerCall,
            Metadata innerHeaders,
            ServerCallHandler<Q, R> next,
            @Nullable AdmissionGate<?, ?> earlier) {
        this.tracked = tracked;
        this.call = tracked.active;
        this.earlier = earlier;
        this.innerCall = innerCall;
        this.innerHeaders = innerHeaders;
        this.next = next;
        this.lock = tracked.delayed() == null ? null : new ReentrantLock();
        this.reachedInACallback = lock == null || call.isCarried();
    }

    void start() {
        RefusalReason refusal = tracked.gates.refusal();
        if (refusal != null) {
            close(refusal);
        } else if (tracked.hasOneRequest() && lock != null && call.life().shedEarly()) {
            tracked.gates.refuse(RefusalReason.OVERLOAD);
        } else if (!tracked.hasOneRequest()) {
            startStream();
        } else if (handler == null) {
            handler = startHandler();
        }
    }

    /** Like {@link #start}, for a handler that has been started already. */
    void startWith(ServerCall.Listener<Q> started) {
        handler = started;
        start();
    }

    /** An interceptor may get here on a thread of its own, outside any callback. */
    private void startStream() {
        int mark = call.enter();
        locked(() -> {
            try {
                held = lock == null ? null : new ArrayDeque<>(2);
                ask();
                if (lock == null || call.life().isAdmitted()) {
                    held = null;
                    handler = startHandler();
                }
            } finally {
                call.exit(mark);
            }
        });
    }

    /** Asks for a slot, unless the call has asked before. Call it inside a callback. */
    void ask() {
        if (!call.life().isNew()) {
            return;
        }
        call.life().cameAfter(tracked.threadWait());
        Deadline deadline = context.getDeadline();
        long nanosLeft = deadline == null ? Ticket.NO_DEADLINE : deadline.timeRemaining(TimeUnit.NANOSECONDS);
        RefusalReason reason = call.life().ask(tracked.requestBytes(), nanosLeft, tracked.delayed());
        if (reason != null) {
            tracked.gates.refuse(reason);
        }
    }

    /** Closes the call from the inside, so that every interceptor sees that. */
    void close(RefusalReason reason) {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        context.run(() -> tracked.refuse(innerCall, reason));
    }

    @Override
    public void onMessage(Q request) {
        ServerCall.Listener<Q> open =
                held == null && (lock == null || call.life().isAdmitted()) ? handler : null;
        if (open != null && !call.life().isGivenUp()) {
            try {
                open.onMessage(request);
            } catch (RuntimeException e) {
                throwUnlessStopped(e);
            }
        } else {
            super.onMessage(request);
        }
    }

    @Override
    void on(Callback.Kind kind, @Nullable Object argument) {
        boolean runsHandler = kind == Callback.Kind.MESSAGE || kind == Callback.Kind.HALF_CLOSE;
        if (lock == null && kind == Callback.Kind.HALF_CLOSE) {
            ask();
        }
        if (lock != null && (held != null || (runsHandler && !call.life().isAdmitted()))) {
            locked(() -> hold(Callback.keep(kind, argument)));
        } else if (handler != null
                && (lock == null || kind.isLast() || !call.life().isRejected())) {
            deliver(handler, kind, argument);
        }
    }

    private ServerCall.Listener<Q> startHandler() {
        try {
            if (earlier == null && tracked.batched != null) {
                tracked.batched.startReadingAhead();
            }
            return next.startCall(innerCall, innerHeaders);
        } catch (RuntimeException e) {
            throwUnlessStopped(e);
            return new ServerCall.Listener<>() {};
        }
    }

    private void deliver(ServerCall.Listener<Q> started, Callback.Kind kind, @Nullable Object argument) {
        try {
            if (kind == Callback.Kind.HALF_CLOSE
                    && tracked.timesHandler()
                    && !call.life().isGivenUp()) {
                Clocks clocks = tracked.ledger.clocks();
                long before = clocks.nanoTime();
                started.onHalfClose();
                call.plan().stats().recordHandlerNanos(clocks.nanoTime() - before);
            } else if (kind.isLast() || !call.life().isGivenUp()) {
                kind.deliver(started, argument);
            }
        } catch (RuntimeException e) {
            throwUnlessStopped(e);
        }
    }

    /** A handler that obeys a stop has not failed, and no interceptor is to log it as if it had. */
    private void throwUnlessStopped(RuntimeException thrown) {
        if (!call.life().isAbandoned() || !CallStoppedException.caused(thrown)) {
            throw thrown;
        }
    }

    private void hold(Callback callback) {
        Queue<Callback> callbacks = held;
        if (callbacks == null) {
            callbacks = new ArrayDeque<>(2);
            held = callbacks;
        }
        callbacks.add(callback);
        int mark = call.enter();
        try {
            if (call.life().isNew()
                    && (Callback.completeTheRequest(callbacks)
                            || requireNonNull(tracked.delayed()).holdsTheHalfClose())) {
                ask();
            }
            release();
        } finally {
            call.exit(mark);
        }
    }

    boolean wasReachedInACallback() {
        return reachedInACallback;
    }

    boolean isHolding() {
        return held != null;
    }

    /** Passes on what is held if the call has been admitted, and drops all but its last callback if it never will be. */
    void release() {
        locked(() -> {
            Queue<Callback> callbacks = held;
            boolean admitted = call.life().isAdmitted();
            if (callbacks == null || !(admitted || call.life().isRejected())) {
                return;
            }
            context.run(() -> {
                if (admitted && handler == null) {
                    startLate();
                }
                for (Callback due = callbacks.poll(); due != null; due = callbacks.poll()) {
                    if (handler != null && (admitted || due.kind().isLast())) {
                        deliver(handler, due.kind(), due.argument());
                    }
                }
            });
            held = null;
        });
    }

    private void startLate() {
        try {
            handler = startHandler();
        } catch (RuntimeException | Error e) {
            handler = new FailedStart<>(e, call.life());
            throw e;
        }
    }

    /** Returns whether this is what the handler threw when it was started late. */
    boolean failedToStartWith(Throwable thrown) {
        return handler instanceof FailedStart<Q> failed && failed.cause == thrown;
    }

    private void locked(Runnable work) {
        if (lock == null) {
            work.run();
            return;
        }
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    /** Stands in for a handler that threw as it started, and throws that again until somebody has closed the call. */
    private static final class FailedStart<Q> extends ServerCall.Listener<Q> {
        final Throwable cause;
        private final CallLife admission;

        FailedStart(Throwable cause, CallLife admission) {
            this.cause = cause;
            this.admission = admission;
        }

        @Override
        public void onHalfClose() {
            if (!admission.isClosed() && cause instanceof RuntimeException thrown) {
                throw thrown;
            }
        }
    }
}
