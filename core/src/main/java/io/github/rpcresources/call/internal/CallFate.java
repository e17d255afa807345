package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.CallControl;
import io.github.rpcresources.cpu.internal.Cancellation;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.internal.Budget;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Who ends one RPC: its handler, its client, or the server for a budget or an operator.
 *
 * <p>They may race, and whoever moves {@link #state} out of {@code OPEN} has decided for good. So a call that the app
 * has closed is never stopped nor counted as abandoned, and one that was stopped is closed by nobody else. Nothing here
 * blocks or runs the app's code, since CPU is posted under an account stack's lock.
 */
public final class CallFate implements CallControl {
    private static final AtomicReferenceFieldUpdater<CallFate, State> STATE =
            AtomicReferenceFieldUpdater.newUpdater(CallFate.class, State.class, "state");

    private final Checkpoints checkpoints;
    private final MethodPlan plan;
    /** Set before the first callback, if there is a timeout. */
    private long timeoutAtNanos;

    private volatile State state = State.OPEN;

    /** Dropped once the call is over. */
    private @Nullable Transport transport;

    private volatile boolean cancelledByOperator;
    private volatile boolean overspent;
    private volatile boolean workWasStopped;

    /** Only a count depends on it, so a race does no harm. */
    private boolean pastBudgetInDryRun;

    private enum State {
        OPEN(null),
        CLOSED_BY_APP(null),
        LEFT_BY_CLIENT(null),
        TIMED_OUT(StopReason.TIMEOUT),
        OVERSPENT(StopReason.MAX_CPU),
        CANCELLED_BY_OPERATOR(StopReason.OPERATOR);

        final @Nullable StopReason stop;

        State(@Nullable StopReason stop) {
            this.stop = stop;
        }
    }

    /** The adapter that can tell the client. */
    public interface Transport {
        /** Ends the call, on some other thread. It is called at most once, and perhaps under a lock. */
        void stop(StopReason reason);
    }

    CallFate(Checkpoints checkpoints, MethodPlan plan, Transport transport) {
        this.checkpoints = checkpoints;
        this.plan = plan;
        this.transport = transport;

        if (plan.budget().stopsAtCheckpoints()) {
            checkpoints.arm();
        }
    }

    /** The app is closing the call, or has thrown. Returns false if the call was stopped, so that it is not the app's to close. */
    @CanIgnoreReturnValue
    public boolean closeByApp() {
        return decide(State.CLOSED_BY_APP) || !isStopped();
    }

    /** The transport is done with the call. Returns true if that has come first, which leaves the call abandoned. */
    public boolean closeByTransport() {
        return state == State.OPEN && decide(State.LEFT_BY_CLIENT);
    }

    @CanIgnoreReturnValue
    private boolean decide(State ending) {
        // Once the engine has closed, no thread is left to tell a client.
        if ((ending.stop != null && checkpoints.isClosed()) || !STATE.compareAndSet(this, State.OPEN, ending)) {
            return false;
        }
        Transport adapter = requireNonNull(transport);
        transport = null;
        if (ending.stop != null) {
            plan.stats().countStopped();
            adapter.stop(ending.stop);
        }
        return true;
    }

    /** Returns whether the server has ended the call. */
    public boolean isStopped() {
        return state.stop != null;
    }

    /** Returns whether the call has ended in any other way than by the app's own close. */
    public boolean isAbandoned() {
        State now = state;
        return now != State.OPEN && now != State.CLOSED_BY_APP;
    }

    /** Returns whether the handler is to get nothing more but the call's end, lest it take a part of a stream for all of it. */
    public boolean isGivenUp() {
        return isStopped() || workWasStopped;
    }

    /** Returns whether checkpoints throw once the call is abandoned. */
    public boolean stopsWork() {
        Budget budget = plan.budget();
        return budget.stopsAtCheckpoints() || (cancelledByOperator && budget.onCancel() != OnCancel.CONTINUE);
    }

    /** Takes the time that is left of the timeout, which may be none. */
    public void timeOutAfter(long nanos) {
        timeoutAtNanos = checkpoints.nanoTime() + nanos;
        timeOutIfDue();
    }

    /** The call's timeout has run out. */
    public void timeOut() {
        exceed(State.TIMED_OUT);
    }

    /** Does not wait for the timer, which may be late. */
    public void timeOutIfDue() {
        if (plan.budget().timeout() != null && checkpoints.nanoTime() - timeoutAtNanos >= 0) {
            timeOut();
        }
    }

    @Override
    public void noteCpu(long totalNanos) {
        Duration most = plan.budget().maxCpu();
        if (most != null && totalNanos > most.toNanos()) {
            overspent = true;
            exceed(State.OVERSPENT);
        }
    }

    private void exceed(State ending) {
        if (plan.budget().enforced()) {
            decide(ending);
        } else if (state == State.OPEN && !pastBudgetInDryRun) {
            pastBudgetInDryRun = true;
            plan.stats().countWouldStop();
        }
    }

    @Override
    public Cancellation cancel() {
        checkpoints.arm();
        cancelledByOperator = true;
        if (decide(State.CANCELLED_BY_OPERATOR)) {
            return Cancellation.DONE;
        }
        if (!isAbandoned()) {
            return Cancellation.NO_SUCH_CALL;
        }
        return stopsWork() ? Cancellation.DONE : Cancellation.WORK_GOES_ON;
    }

    /** A timeout or a client that leaves is no reason to lose a task that was accepted, unless the method says so. */
    private boolean stopsTasks() {
        return overspent || cancelledByOperator || plan.budget().onCancel() == OnCancel.CHECKPOINT;
    }

    void checkpoint(AccountStack accountStack, Origin work) {
        Budget budget = plan.budget();
        if (!stopsWork() || state == State.CLOSED_BY_APP) {
            return;
        }
        if (budget.maxCpu() != null) {
            accountStack.settleIfDue();
        }
        timeOutIfDue();
        if (isAbandoned() && (stopsTasks() || work.isPartOfCall())) {
            workWasStopped = true;
            StopReason stop = overspent ? StopReason.MAX_CPU : state.stop;
            throw new CallStoppedException("A call of " + plan.stats().name() + " "
                    + (stop == null ? "was cancelled, or ran past its deadline" : stop.describe(budget)));
        }
    }
}
