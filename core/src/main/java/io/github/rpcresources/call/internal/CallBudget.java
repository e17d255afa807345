package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.spi.settings.ValueType;
import io.github.rpcresources.streams.internal.StreamLimit;
import java.time.Duration;

/**
 * Stops one call that has run past its {@link Budget} or a {@link StreamLimit}, or that an operator cancels, and says at each checkpoint whether
 * its work is to stop too. A call with no such cause has none of these.
 *
 * <p>Any thread may use it. Nothing here blocks or runs the app's code, since CPU is posted under an account stack's lock.
 */
public final class CallBudget {
    private final ActiveCall call;
    private final CallLife life;
    private final Budget budget;
    private final Checkpoints checkpoints;

    // Either may come after the call has ended in another way, and then still decides what becomes of its work.
    private volatile boolean cancelledByOperator;
    private volatile boolean overspent;

    /** Only a count depends on it, so a race does no harm. */
    private boolean pastBudgetInDryRun;

    CallBudget(ActiveCall call, Checkpoints checkpoints) {
        this.call = call;
        this.life = call.life();
        this.budget = requireNonNullElse(call.plan().budget(), Budget.NONE);
        this.checkpoints = checkpoints;
        if (budget.stopsAtCheckpoints()) {
            checkpoints.arm();
        }
    }

    /** Returns whether checkpoints throw once the call is abandoned. */
    public boolean stopsWork() {
        return budget.stopsAtCheckpoints() || (cancelledByOperator && budget.onCancel() != OnCancel.CONTINUE);
    }

    public boolean hasTimeout() {
        return budget.timeout() != null;
    }

    /** Returns false in a dry run, too. */
    public boolean enforcesTimeout() {
        return hasTimeout() && budget.enforced();
    }

    /** Returns what is left of the timeout, which runs from the call's arrival. Only for a call that has one. */
    public long nanosLeft() {
        return requireNonNull(budget.timeout()).toNanos() - call.ageNanos();
    }

    /** The call's timeout has run out. */
    public void timeOut() {
        exceed(Ending.TIMEOUT);
    }

    /** Does not wait for the timer, which may be late. */
    public void timeOutIfDue() {
        if (hasTimeout() && nanosLeft() <= 0) {
            timeOut();
        }
    }

    /** Returns the rest of a sentence that begins with the call. */
    public String describe(Ending ending) {
        return switch (ending) {
            case APP -> "was closed by the app";
            case CLIENT -> "was cancelled, or ran past its deadline";
            case TIMEOUT -> "ran past its timeout of " + ValueType.TIME.format(requireNonNull(budget.timeout()));
            case MAX_CPU -> "used up its max-cpu of " + ValueType.TIME.format(requireNonNull(budget.maxCpu()));
            case OPERATOR -> "was cancelled by an operator";
            case MEMORY_LIMIT -> StreamLimit.MEMORY_LIMIT.describe();
            case STALL_TIMEOUT -> StreamLimit.STALL_TIMEOUT.describe();
        };
    }

    void noteCpu(long totalNanos) {
        Duration most = budget.maxCpu();
        if (most != null && totalNanos > most.toNanos()) {
            overspent = true;
            exceed(Ending.MAX_CPU);
        }
    }

    private void exceed(Ending ending) {
        if (budget.enforced()) {
            stop(ending);
        } else if (life.ending() == null && !pastBudgetInDryRun) {
            pastBudgetInDryRun = true;
            call.plan().stats().countWouldStop();
        }
    }

    /** Once the engine has closed, only a sender's thread is left to tell a client. */
    @CanIgnoreReturnValue
    boolean stop(Ending ending) {
        if (checkpoints.isClosed() && !ending.isForUnsentBytes()) {
            return false;
        }
        return life.decide(ending) || stopAfterClose(ending);
    }

    /** A call lasts until its last byte has left. But CPU that it uses after the app's close is no reason to lose those. */
    private boolean stopAfterClose(Ending ending) {
        CallWatch.Replies replies = call.watch().replies();
        boolean stops = replies != null
                && life.ending() == Ending.APP
                && ending != Ending.MAX_CPU
                && replies.stopAfterClose(ending);
        if (stops) {
            call.plan().stats().countStopped(ending);
        }
        return stops;
    }

    Cancellation cancel() {
        checkpoints.arm();
        cancelledByOperator = true;
        if (stop(Ending.OPERATOR)) {
            return Cancellation.DONE;
        }
        if (!life.isAbandoned()) {
            return Cancellation.NO_SUCH_CALL;
        }
        return stopsWork() ? Cancellation.DONE : Cancellation.WORK_GOES_ON;
    }

    /** A timeout or a client that leaves is no reason to lose a task that was accepted, unless the method says so. */
    private boolean stopsTasks() {
        return overspent || cancelledByOperator || budget.onCancel() == OnCancel.CHECKPOINT;
    }

    void checkpoint(AccountStack accountStack, Origin work) {
        if (!stopsWork() || life.ending() == Ending.APP) {
            return;
        }
        if (budget.maxCpu() != null) {
            accountStack.settleIfDue();
        }
        timeOutIfDue();
        if (life.isAbandoned() && (stopsTasks() || work.isPartOfCall())) {
            life.giveUp();
            Ending cause = overspent ? Ending.MAX_CPU : requireNonNull(life.ending());
            throw new CallStoppedException("A call of " + call.plan().name() + " " + describe(cause));
        }
    }
}
