package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.CallAccount;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.cpu.internal.WorkContext;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Ticket;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One call, whatever its transport: its plan, priority, caller, deadline, account and admission.
 *
 * <p>It is the {@link Account} on top of a thread that works for it, so whatever carries a bill to another thread, as a
 * task group does, carries the call. It refers to nothing of the transport's once its slot has gone back, so it may
 * outlive the call at little cost. Any thread may use it.
 *
 * <p>A transport's adapter brackets each callback with {@link #enter} and {@link #exit}, calls {@link #askForSlot}
 * before the handler runs, {@link #close} as soon as it knows the call to be over, and {@link #finish} last.
 */
public sealed class ActiveCall implements Account, Origin permits ActiveRequest {
    /** For how long after its end the work that a call left running is taken to be its own. */
    private static final long AFTERMATH_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Ledger ledger;
    private final MethodPlan plan;
    private final CallBooks books;
    private final Account account;
    private final CallAdmission admission;

    // Fixed once the caller has been authenticated.
    private volatile @Nullable Priority priority;
    private volatile LongSupplier nanosUntilDeadline = () -> Ticket.NO_DEADLINE;

    private @Nullable ActiveCall servedFor;

    /** Set before the first callback. An HTTP request has none. */
    private @Nullable CallFate fate;

    /** A thread that is in a callback, if any. Others may see a stale value, but never their own. */
    private @Nullable Thread inCallback;

    /** Starts an RPC. */
    public ActiveCall(
            Ledger ledger, DefaultSlotPool pool, MethodPlan plan, SlotUse use, @Nullable CallerAccount caller) {
        var own = new MethodBooks(ledger, plan.stats(), caller);
        this.ledger = ledger;
        this.plan = plan;
        this.priority = plan.priority();
        this.books = own;
        // With the ledger off, only task groups measure, and their work counts as their own.
        this.account = Objects.requireNonNullElse(own.account(), ledger.tasks());
        this.admission = new CallAdmission(pool, plan.workload(), use, own);
    }

    ActiveCall(Ledger ledger, MethodPlan plan, CallBooks books, Account account, CallAdmission admission) {
        this.ledger = ledger;
        this.plan = plan;
        this.priority = plan.priority();
        this.books = books;
        this.account = account;
        this.admission = admission;
    }

    /** Returns the name of the call's method or route. */
    public String name() {
        return books.name();
    }

    public MethodPlan plan() {
        return plan;
    }

    /** Returns null if nothing names callers. */
    public @Nullable CallerAccount caller() {
        return books.caller();
    }

    /** Call it before the call asks for a slot. */
    public void setCaller(@Nullable CallerAccount caller) {
        books.setCaller(caller);
    }

    public Priority priority() {
        return Objects.requireNonNullElse(priority, Priority.NORMAL);
    }

    @Override
    public @Nullable Priority givenPriority() {
        return priority;
    }

    @Override
    public @Nullable Origin openCall() {
        return !admission().isClosed() && !isAbandoned() ? this : null;
    }

    @Override
    public Origin call() {
        return this;
    }

    /** Lets budgets and operators stop the call. Call it once, before the first callback. */
    public CallFate makeStoppable(Checkpoints checkpoints, CallFate.Transport transport) {
        var made = new CallFate(checkpoints, plan, transport);
        if (account instanceof CallAccount own) {
            own.setControl(made);
        }
        fate = made;
        return made;
    }

    void checkpoint(AccountStack accountStack, Origin work) {
        try {
            if (fate != null) {
                fate.checkpoint(accountStack, work);
            }
        } catch (CallStoppedException stopped) {
            letGo(); // Whoever was to close the call now never will.
            throw stopped;
        }
    }

    /** Returns whether the handler is to get nothing more but the call's end. See {@link CallFate#isGivenUp}. */
    public boolean isGivenUp() {
        return fate != null && fate.isGivenUp();
    }

    /** Runs what follows a stop, on the call's bill. No checkpoint throws in it: it may wake other calls' work. */
    public void cleanUp(Runnable work) {
        ledger.accountStack().runFor(null, work);
    }

    /** See {@link CallFate#isAbandoned}. */
    public boolean isAbandoned() {
        return fate != null && fate.isAbandoned();
    }

    /** The call has been cancelled or stopped, so what it uses from now on is waste. */
    public void billAsWaste() {
        if (account instanceof CallAccount own && admission.isAdmitted()) {
            own.abandon(inCallback);
        }
    }

    public CallAdmission admission() {
        return admission;
    }

    public void setPriority(@Nullable Priority priority) {
        this.priority = priority;
    }

    /** Takes a resolver's answer. One that hands back what it was offered has not given the call a priority. */
    public void setResolvedPriority(Priority resolved) {
        if (Objects.requireNonNull(resolved, "the priority") != priority()) {
            priority = resolved;
        }
    }

    /** Takes the deadline as a function, since a transport may keep time by a clock of its own. */
    public void setDeadline(LongSupplier nanosLeft) {
        this.nanosUntilDeadline = nanosLeft;
    }

    /** A callback begins on this thread. Callbacks nest. Returns the mark to pass to {@link #exit}. */
    public int enter() {
        int mark = ledger.enter(ledger.accountStack(), this);
        inCallback = Thread.currentThread();
        admission.enter();
        return mark;
    }

    public void exit(int mark) {
        inCallback = null;
        ledger.leave(ledger.accountStack(), mark);
        admission.exit();
    }

    /** Returns whether this thread is working for the call. */
    public boolean isCarried() {
        return ledger.followed() == this;
    }

    /** See {@link CallAdmission#shedEarly}. */
    public boolean shedEarly() {
        return admission.shedEarly(priority());
    }

    /** See {@link CallAdmission#ask}. */
    public @Nullable RefusalReason askForSlot(long requestBytes, CallAdmission.@Nullable Waiter waiter) {
        return admission.ask(priority(), requestBytes, nanosUntilDeadline.getAsLong(), waiter);
    }

    /** Call it before the first of the answer leaves. See {@link CallAccount#noteAnswerFrom}. */
    public void aboutToAnswer() {
        if (inCallback != Thread.currentThread() && account instanceof CallAccount own && admission.isAdmitted()) {
            own.noteAnswerFrom(ledger.accountStack());
        }
    }

    /** Call it before the answer leaves: work that was handed to this thread belongs in the call's cost. */
    public void aboutToClose() {
        if (inCallback != Thread.currentThread() && ledger.isEnabled() && isCarried()) {
            ledger.accountStack().settle();
        }
    }

    /** The call is over. It leaves the queue at once, and returns its slot once no callback is running. */
    public void close() {
        admission.close();
    }

    /** Like {@link #close}, when it is the app that closes the call. */
    public void closeByApp() {
        admission.closeByApp(isAbandoned());
    }

    /** The app has thrown, so no slot is to be kept for its close. */
    public void letGo() {
        admission.letGo();
    }

    /** The transport has closed a call that sent no response. Call it before {@link #close}. */
    public void noteUnanswered() {
        admission.noteUnanswered();
    }

    /** Returns whether this call has a slot of that pool, or works for one that has. */
    public boolean holdsSlotIn(DefaultSlotPool pool) {
        ActiveCall parent = servedFor;
        return admission().holdsSlotIn(pool) || (parent != null && parent.holdsSlotIn(pool));
    }

    /** Notes the slot's holder for which this call was made, and so takes no slot. */
    public void setServedFor(@Nullable ActiveCall holder) {
        this.servedFor = holder;
    }

    /** No more callbacks are expected. The call's figures are posted once none is running. */
    public void finish() {
        admission.finish();
    }

    @Override
    public void charge(long cpuNanos, long allocatedBytes) {
        account.charge(cpuNanos, allocatedBytes);
    }

    @Override
    public void chargeEstimate(long cpuNanos) {
        account.chargeEstimate(cpuNanos);
    }

    @Override
    public void markUnmeasured() {
        account.markUnmeasured();
    }

    @Override
    public @Nullable String owner() {
        return account.owner();
    }

    @Override
    public @Nullable CallAccount callAccount() {
        return account.callAccount();
    }

    @Override
    public boolean hasEnded() {
        return admission.isClosed();
    }

    @Override
    public boolean isLongOver() {
        long endedAtNanos = books.endedAtNanos();
        return endedAtNanos != 0 && ledger.clocks().nanoTime() - endedAtNanos > AFTERMATH_NANOS;
    }

    /** Returns the call's bill, for any thread to work on. */
    public WorkContext workContext() {
        return new WorkContext(ledger, this, this);
    }

    @Override
    public boolean isBrief() {
        return account.isBrief();
    }
}
