package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.internal.MethodPlan;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodProfile;
import io.github.rpcresources.slots.internal.Ticket;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call's dealings with the slot pool.
 *
 * <p>A unary call keeps its slot until it has closed and no callback is running. Those two ends are on different
 * threads: each sets its own flag and then reads the other's, so at least one sees both, and a ticket ignores a second
 * ending. A stream keeps its slot for the callback that admits it, and after that only counts as in use while a
 * callback runs.
 */
final class Admission {

    private final TrackedCall<?, ?> call;
    private final DefaultSlotPool pool;
    private final @Nullable MethodProfile profile;
    private final AdmissionPolicy policy;
    private final CallTracer link;
    private final MethodType type;
    private final @Nullable CallbackQueue queue;

    private @Nullable TrackedListener<?, ?> listener;
    private @Nullable Throwable startFailure;
    private @Nullable RuntimeException failureToRepeat;
    private boolean occupying;

    // The innermost interceptor sets these, perhaps on another thread.
    private volatile Priority priority;
    private volatile ServerCall<?, ?> innermostCall;

    private volatile State state = State.NEW;
    private volatile @Nullable Ticket ticket;

    /** Outlives {@link #ticket}, for the length of a wait that a close cut short. {@link #state} publishes it. */
    private @Nullable Ticket arrival;

    private volatile boolean running;
    private volatile boolean closed;

    private enum State {
        NEW,
        WAITING,
        ADMITTED,
        /** Refused, ended while it waited, or failed to start after waiting. The handler gets no callback. */
        TURNED_AWAY
    }

    Admission(TrackedCall<?, ?> call, DefaultSlotPool pool, MethodPlan plan, AdmissionPolicy policy, CallTracer link) {
        this.call = call;
        this.innermostCall = call;
        this.pool = pool;
        this.profile = plan.profile();
        this.priority = plan.priority();
        this.policy = policy;
        this.link = link;
        this.type = call.getMethodDescriptor().getType();
        this.queue = profile != null && pool.mayWait(profile) ? new CallbackQueue(this::callbackThrew) : null;
    }

    /** Returns the queue that callbacks must go through, or null if this call can never wait. */
    @Nullable
    CallbackQueue queue() {
        return queue;
    }

    void resumeWith(TrackedListener<?, ?> resumed) {
        this.listener = resumed;
    }

    /** Notes that the call has passed authentication. Closing it from here lets every interceptor see a refusal. */
    void reachedInnermost(ServerCall<?, ?> inner, Metadata headers) {
        innermostCall = inner;
        if (profile != null && policy.resolvesPriority()) {
            priority = policy.priority(inner, headers, priority);
        }
    }

    boolean isRunning() {
        return running;
    }

    boolean isClosed() {
        return closed;
    }

    boolean isAdmitted() {
        return state == State.ADMITTED;
    }

    /** Returns whether the call was let through to its handler. A method that is exempt from slots always is. */
    boolean wasServed() {
        return profile == null || isAdmitted();
    }

    boolean isTurnedAway() {
        return state == State.TURNED_AWAY;
    }

    /** Refuses a call whose request is still to come if the pool is shedding its priority. Returns whether it did. */
    boolean shedEarly() {
        if (queue == null || state != State.NEW || !pool.shedEarly(requireNonNull(profile), priority)) {
            return false;
        }
        refuse(RefusalReason.OVERLOAD);
        return true;
    }

    /** Asks for a slot. Returns whether the handler may run now; if not, the call is refused or will be resumed. */
    boolean admit() {
        if (profile == null || state != State.NEW || (closed && type.clientSendsOneMessage())) {
            return true;
        }
        Deadline deadline = queue == null ? null : Context.current().getDeadline();
        Ticket asked = new CallTicket(
                profile, deadline == null ? Ticket.NO_DEADLINE : deadline.timeRemaining(TimeUnit.NANOSECONDS));
        ticket = asked;
        arrival = asked;
        state = State.WAITING;
        if (closed) {
            turnAway(); // It ended on another thread just now, and may have found no ticket to end.
            return false;
        }
        if (queue != null) {
            queue.pause(); // First, since a grant may come before arrive() returns.
        }
        Ticket.Outcome outcome = pool.arrive(asked);
        if (outcome == Ticket.Outcome.QUEUED) {
            return false;
        }
        if (outcome == Ticket.Outcome.GRANTED) {
            state = State.ADMITTED;
            recordWait(asked);
        } else {
            refuse(asked.refusal());
        }
        reopen(() -> {});
        return outcome == Ticket.Outcome.GRANTED;
    }

    private void reopen(Runnable first) {
        if (queue != null) {
            queue.reopen(first);
        }
    }

    private void resume(Ticket granted) {
        recordWait(granted);
        call.enter();
        try {
            if (closed || Context.current().isCancelled()) {
                turnAway();
            } else {
                state = State.ADMITTED;
                requireNonNull(listener).resume();
            }
        } finally {
            call.exit();
        }
    }

    private void refuse(RefusalReason reason) {
        boolean open = !closed;
        turnAway();
        call.stats().countRejected();
        if (open) {
            policy.refuse(innermostCall, reason);
        }
    }

    private void recordWait(Ticket over) {
        call.stats().waitNanos().record(over.waitNanos());
    }

    private void turnAway() {
        state = State.TURNED_AWAY;
        release();
    }

    /** {@code startCall} has returned, so queued callbacks may run. */
    void callStarted() {
        if (queue != null) {
            queue.drain();
        }
    }

    /** A stream's handler has been started. If that was outside any callback, nothing else would return the slot. */
    void streamStarted() {
        if (!running) {
            release();
        }
    }

    void streamFailedToStart(Throwable cause) {
        startFailure = cause;
    }

    /**
     * Returns whether this came from starting the handler. If so, the next half-close throws it again, and is the last.
     */
    boolean repeatStartFailure(RuntimeException thrown) {
        if (thrown != startFailure) {
            return false;
        }
        failureToRepeat = thrown;
        turnAway();
        return true;
    }

    void throwRepeatedStartFailure() {
        if (failureToRepeat != null) {
            throw failureToRepeat;
        }
    }

    /** A stream that has given its ticket back has nothing left to release, so it skips the handshake. */
    void callbackStarted() {
        occupying = type != MethodType.UNARY && isAdmitted() && ticket == null;
        if (occupying) {
            pool.occupy(requireNonNull(profile));
        } else {
            running = true;
        }
    }

    void callbackEnded() {
        if (occupying) {
            occupying = false;
            pool.vacate(requireNonNull(profile));
            return;
        }
        running = false;
        if (closed || (type != MethodType.UNARY && isAdmitted())) {
            release();
        }
    }

    /** The app has closed the call, or it has ended. Any thread may say so, any number of times. */
    void callClosed() {
        closed = true;
        if (!running) {
            release();
        }
    }

    /** The last callback is on its way. A call that is still waiting gives up, so that it can be delivered. */
    void callEnding() {
        if (queue != null && !queue.isRetired()) {
            callClosed();
            reopen(() -> {
                if (state == State.WAITING) {
                    turnAway();
                    recordWait(requireNonNull(arrival));
                }
            });
        }
    }

    void awaitResumedCallbacks() {
        if (queue != null && !queue.isRetired()) {
            queue.awaitIdle();
        }
    }

    private void release() {
        Ticket held = ticket;
        if (held == null) {
            return;
        }
        ticket = null;
        // Starting a client's stream says nothing about how long calls take, so the limit learns nothing from it.
        if (isAdmitted() && type.clientSendsOneMessage()) {
            held.finish(call.cpuNanos());
        } else {
            held.abandon();
        }
    }

    private void callbackThrew(Throwable thrown) {
        System.getLogger(GrpcResources.class.getName())
                .log(Level.ERROR, "A callback of " + call.stats().name() + " threw", thrown);
        call.closeAfterThrow(
                thrown == startFailure
                        ? Status.fromThrowable(thrown)
                        : Status.UNKNOWN
                                .withDescription("Application error processing RPC")
                                .withCause(thrown));
    }

    private final class CallTicket extends Ticket {
        CallTicket(MethodProfile profile, long deadlineInNanos) {
            super(profile, priority, link.firstRequestBytes(), deadlineInNanos);
        }

        @Override
        protected void onGranted() {
            policy.resumeLater(() -> reopen(() -> resume(this)));
        }

        @Override
        protected void onRefused(RefusalReason reason) {
            policy.refuseLater(() -> reopen(() -> {
                recordWait(this);
                call.enter();
                try {
                    refuse(reason);
                } finally {
                    call.exit();
                }
            }));
        }
    }
}
