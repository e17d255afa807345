package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.cpu.CancelEffect;
import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.CallAccount;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.DefaultWorkContext;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.CapRefusal;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.streams.internal.StreamLimit;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.internal.CallTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call, whatever its transport: what it is a call of, who made it, and what it has cost. Its {@link CallLife} says how
 * far it has got, and its {@link CallTime} where its time has gone. Its {@link CallWatch} is for those who look on.
 *
 * <p>It is the account on top of a thread that works for it, so whatever carries an account to another thread, as a task
 * group does, carries the call. It refers to nothing of the transport's once it has ended, so it may outlive that at little
 * cost.
 *
 * <p>Any thread may use it. The monitor guards the step from unbound to bound, and the making of parts that few calls need.
 */
public final class ActiveCall extends CallAccount implements Call, Origin {
    private static final Map<String, Priority> PRIORITIES = Stream.of(Priority.values())
            .collect(Collectors.toUnmodifiableMap(each -> each.name().toLowerCase(Locale.ROOT), each -> each));

    private final DefaultCalls calls;
    private final CallLife life;
    private final CallTime time;
    private final CallWatch watch;

    private volatile @Nullable Plan plan;

    /** Dropped when the call is bound, since it leads to the transport's objects. Null with no fallback. */
    private volatile @Nullable Unbound unbound;

    private volatile @Nullable Priority priority;

    /** What deals with the slot pool: the call's own life, or that of its latest {@link Admission}. Null before either. */
    private volatile @Nullable CallLife claim;

    private volatile @Nullable CallBudget budget;
    private @Nullable ActiveCall servedFor;
    private volatile @Nullable String traceId;
    private volatile boolean passedCaps;
    private volatile boolean refusedByCap;

    /** The stack of a thread that is in a callback, if any. Others may see a stale value, but never their own. */
    private @Nullable AccountStack inCallback;

    /** What a call needs until its operation is known. */
    private static final class Unbound {
        final OperationStats countedIn;
        final @Nullable Finder finder;
        volatile Plan fallback;

        /** What there is to count in the operation. Guarded by the call. */
        final List<Consumer<OperationStats>> counts = new ArrayList<>();

        Unbound(Plan fallback, @Nullable Finder finder) {
            this.countedIn = fallback.stats();
            this.fallback = fallback;
            this.finder = finder;
        }
    }

    /** With no fallback, the call counts nowhere unless it is bound. */
    ActiveCall(DefaultCalls calls, @Nullable Plan fallback, @Nullable Finder finder, @Nullable Arrival arrival) {
        super(
                calls.ledger(),
                fallback == null ? OperationKind.METHOD : fallback.stats().kind());
        this.time = new CallTime(ledger.clocks(), startNanos());
        this.watch = new CallWatch(this, arrival);
        this.calls = calls;
        this.life = new CallLife(this, calls.pool());
        if (fallback != null) {
            fallback.stats().countUnbound(1);
            unbound = new Unbound(fallback, finder);
        }
    }

    /** Returns the call that an account stands for, if it stands for one. */
    public static @Nullable ActiveCall behind(@Nullable Account account) {
        return account != null && account.callAccount() instanceof ActiveCall call ? call : null;
    }

    /** Returns the call that some work is for. A scope may be paying for it. */
    public static @Nullable ActiveCall behind(@Nullable DefaultWorkContext work) {
        if (work == null) {
            return null;
        }
        ActiveCall billed = behind(work.account());
        Origin origin = work.origin();
        return billed == null && origin != null && origin.call() instanceof ActiveCall named ? named : billed;
    }

    public DefaultCalls calls() {
        return calls;
    }

    public CallLife life() {
        return life;
    }

    public CallTime time() {
        return time;
    }

    public CallWatch watch() {
        return watch;
    }

    @Override
    public void bind(Operation operation) {
        Plan found = (Plan) operation;
        Unbound before;
        synchronized (this) {
            if (plan != null) {
                return;
            }
            found.stats().countStart();
            before = unbound;
            plan = found;
            postTo(found.stats().account());
            unbound = null;
        }
        if (before != null) {
            before.counts.forEach(entry -> entry.accept(found.stats()));
            before.countedIn.countUnbound(-1);
        }
    }

    @Override
    protected void seekOperation() {
        seekOperation(false);
    }

    void seekOperation(boolean mayAddRow) {
        Unbound still = unbound;
        Operation found = still == null || still.finder == null ? null : still.finder.find(mayAddRow);
        if (found != null) {
            bind(found);
        }
    }

    /** Returns the plan of a call that is bound. */
    public Plan plan() {
        return requireNonNull(plan, "The call is not bound yet");
    }

    boolean isBound() {
        return plan != null;
    }

    /** Returns the call's plan, or its fallback while it is not bound. An RPC has none. */
    @Nullable
    Plan likelyPlan() {
        Unbound still = unbound;
        return still == null ? plan : still.fallback;
    }

    /** Returns the name of the call's operation, or of its fallback while that is not known. */
    String name() {
        seekOperation(true);
        return watch.name();
    }

    /** Returns the threads that are known to work for the call now: the one in its callback, and then the latest other. */
    public List<AccountStack> workers() {
        return Stream.of(inCallback, latestWorker())
                .filter(worker -> worker != null && worker.worksFor(this))
                .distinct()
                .toList();
    }

    @Override
    public Usage usage() {
        settle();
        markUnmeasuredIfUnseen();
        return new Usage(measuredCpuNanos(), measuredBytes(), time.waitNanos(watch.executorNanos()));
    }

    /** A reactive job runs where no thread is told of it. */
    private void markUnmeasuredIfUnseen() {
        if (latestWorker() == null && isJob()) {
            markUnmeasured();
        }
    }

    @Override
    public void setTraceId(String id) {
        traceId = id;
    }

    @Nullable
    String traceId() {
        return traceId;
    }

    @Override
    public void conclude(@Nullable Failure failure) {
        Plan known = plan;
        if (known != null) {
            concludeIn(known.stats(), failure); // Every call comes here, and a lambda would be allocated.
        } else {
            time.stop();
            count(stats -> concludeIn(stats, failure));
        }
    }

    private void concludeIn(OperationStats stats, @Nullable Failure failure) {
        long lastedNanos = time.conclude(stats.time(), failure);
        if (lastedNanos >= 0 && calls.load().isEnabled() && stats.isTraffic()) {
            calls.load().countEnd(lastedNanos, failure);
        }
    }

    @Override
    public @Nullable String stopStatus() {
        return life.isStopped() ? requireNonNull(life.ending()).status() : null;
    }

    void recordWait(long nanos) {
        CallerAccount caller = caller();
        if (caller != null) {
            caller.recordWait(nanos);
        }
        Plan known = plan;
        if (known != null) {
            known.stats().waitNanos().record(nanos); // Every call comes here, and a lambda would be allocated.
        } else {
            count(stats -> stats.waitNanos().record(nanos));
        }
    }

    /** {@code key} is the property that refused, if one did. */
    void countRefusal(RefusalReason reason, @Nullable String key) {
        CallerAccount caller = caller();
        if (caller != null) {
            calls.callers().countRefusal(caller, reason);
        }
        if (!reason.isForCap()) {
            calls.load().countRefusal();
        }
        time.concludeAsRefused();
        count(stats -> stats.refusals().count(reason, key));
    }

    /** Counts something in the call's operation, now or once that is known. */
    void count(Consumer<OperationStats> entry) {
        if (plan == null) {
            synchronized (this) {
                Unbound still = unbound;
                if (still != null) {
                    still.counts.add(entry);
                    return;
                }
            }
        }
        entry.accept(plan().stats());
    }

    @Override
    public void setCaller(@Nullable String name) {
        billCaller(ledger.callers().forCall(name));
    }

    @Override
    public @Nullable CapRefusal meetCaps(Supplier<Operation> likely) {
        CapRefusal refusal = meetCaps();
        if (refusal != null) {
            expect((Plan) likely.get());
        }
        return refusal;
    }

    /** The same, for a call that is bound. */
    public @Nullable CapRefusal meetCaps() {
        CallerAccount caller = caller();
        if (caller == null) {
            return null;
        }
        CapRefusal refusal = calls.callers().admit(caller);
        if (refusal != null) {
            refusedByCap = true;
            countRefusal(refusal.reason(), refusal.key());
        } else {
            passedCaps = true;
        }
        return refusal;
    }

    @Override
    protected void reportTo(CallerAccount payer, int endedCalls, long cpuNanos) {
        calls.callers().bill(payer, plan().stats(), endedCalls, cpuNanos, passedCaps);
    }

    private void expect(Plan likely) {
        Unbound still = unbound;
        if (still != null) {
            still.fallback = likely;
        }
    }

    @Override
    public Priority priority() {
        return requireNonNullElse(priority, Priority.NORMAL);
    }

    @Override
    public @Nullable Priority givenPriority() {
        return priority;
    }

    @Override
    public void setPriority(@Nullable Priority configured, @Nullable String requested) {
        priority = requested == null
                ? configured
                : PRIORITIES.getOrDefault(requested.strip().toLowerCase(Locale.ROOT), configured);
    }

    @Override
    public void setResolvedPriority(Priority resolved) {
        if (requireNonNull(resolved, "the priority") != priority()) {
            priority = resolved;
        }
    }

    @Override
    public Admission admission(Operation likely, @Nullable String limit, boolean takesSlot) {
        Plan expected = (Plan) likely;
        expect(expected);
        if (priority == null) {
            priority = expected.priority();
        }
        Workload workload = takesSlot ? expected.workload() : null;
        var pass = new CallLife(this, calls.pool());
        pass.useSlots(
                workload == null || limit == null ? workload : calls.routes().limit(workload, limit),
                SlotUse.WHOLE_CALL);
        claim = pass;
        return new DefaultAdmission(this, pass);
    }

    /**
     * Binds a call whose slot is to follow its callbacks, in place of an {@link Admission}, and lets budgets and operators
     * stop it. Call it once, before the first callback.
     *
     * @param holder the holder of a slot for which this call was made, so that it takes none
     */
    public void serve(Plan served, SlotUse use, @Nullable ActiveCall holder, CallLife.Transport transport) {
        priority = served.priority();
        servedFor = holder;
        bind(served);
        watch.started();
        life.useSlots(served.workload(), holder == null ? use : SlotUse.EXEMPT);
        life.stopThrough(transport);
        claim = life;
        if (life.isAbandoned()) {
            billAsWaste();
        }
        if (served.budget() != null) {
            budget = new CallBudget(this, calls.checkpoints());
        }
    }

    /** Returns what deals with the slot pool for this call, once something does. */
    public @Nullable CallLife claim() {
        return claim;
    }

    /** Returns whether this call has a slot of that pool, or works for one that has. */
    public boolean holdsSlotIn(DefaultSlotPool pool) {
        CallLife own = claim;
        return (own != null && own.holdsSlotIn(pool)) || (servedFor != null && servedFor.holdsSlotIn(pool));
    }

    /** Returns null unless the call has a budget, or something else has tried to stop it. */
    public @Nullable CallBudget budget() {
        return budget;
    }

    @Override
    protected void noteCpu(long totalNanos) {
        CallBudget known = budget;
        if (known != null) {
            known.noteCpu(totalNanos);
        }
    }

    /** Cancels the call on an operator's word. */
    public Cancellation cancel() {
        if (claim == life) {
            return ensureBudget().cancel();
        }
        return watch.isRpc() ? Cancellation.NOT_STARTED : Cancellation.NOT_AN_RPC;
    }

    /** Returns what {@link #cancel} would do now, or null if it would be refused. */
    @Nullable
    CancelEffect effectOfCancel() {
        if (claim != life) {
            return null;
        }
        Budget given = plan().budget();
        if (given != null && given.onCancel() == OnCancel.CONTINUE) {
            return life.isAbandoned() ? null : CancelEffect.WORK_GOES_ON;
        }
        return CancelEffect.STOPS_WORK;
    }

    /** Stops an RPC for what it has unsent. Returns false if it was over already. */
    public boolean stopFor(StreamLimit limit) {
        return ensureBudget().stop(limit == StreamLimit.MEMORY_LIMIT ? Ending.MEMORY_LIMIT : Ending.STALL_TIMEOUT);
    }

    private synchronized CallBudget ensureBudget() {
        CallBudget known = budget;
        if (known == null) {
            known = new CallBudget(this, calls.checkpoints());
            budget = known;
        }
        return known;
    }

    /** Runs what follows a stop, on the call's account. No checkpoint throws in it: it may wake other calls' work. */
    public void cleanUp(Runnable work) {
        ledger.accountStack().runFor(null, work);
    }

    /** The call has been cancelled or stopped, so what it uses from now on is waste. */
    public void billAsWaste() {
        if (life.isAdmitted()) {
            startWaste(inCallback);
            time.limitCpuTo(cpuWithoutEstimates());
        }
    }

    @Override
    public int enter() {
        AccountStack accountStack = accountStack();
        int mark = ledger.enter(accountStack, this);
        inCallback = accountStack;
        life.enter();
        return mark;
    }

    @Override
    public void exit(int mark) {
        AccountStack accountStack = accountStack();
        inCallback = null;
        ledger.leave(accountStack, mark);
        life.exit();
    }

    /** Returns this thread's account stack. In a callback of the call, that takes no look-up. */
    public AccountStack accountStack() {
        AccountStack known = inCallback;
        return known != null && known.isCurrent() ? known : ledger.accountStack();
    }

    public boolean isInCallbackHere() {
        AccountStack known = inCallback;
        return known != null && known.isCurrent();
    }

    /** Returns whether this thread is working for the call. */
    public boolean isCarried() {
        return ledger.followed() == this;
    }

    /** A job only pays. Its work is still for whatever this thread was doing, as for a task with a priority. */
    @Override
    public DefaultWorkContext workContext() {
        return new DefaultWorkContext(
                ledger, this, isJob() ? ledger.accountStack().origin() : this);
    }

    boolean isJob() {
        Plan known = plan;
        return known != null && known.stats().kind() == OperationKind.JOB;
    }

    /** Call it before the first of the answer leaves. See {@link #noteAnswerFrom}. */
    public void aboutToAnswer() {
        if (!isInCallbackHere() && life.isAdmitted()) {
            noteAnswerFrom(ledger.accountStack());
        }
    }

    /** Like {@link #settle}, but spares the clocks in a callback, whose end comes before the call's. */
    public void aboutToClose() {
        if (!isInCallbackHere()) {
            settle();
        }
    }

    @Override
    public void settle() {
        if (ledger.isEnabled() && isCarried()) {
            ledger.accountStack().settle();
        }
    }

    @Override
    public void finish() {
        seekOperation(true);
        Unbound still = unbound;
        if (still != null) {
            bind(still.fallback);
        }
        CallLife pass = claim;
        if (pass != life) {
            settle();
            if (pass != null) {
                pass.close();
            }
        }
        life.finish();
    }

    /** Called once, after the last callback and after the slot has gone back. */
    void postFigures() {
        CallLife decided = claim;
        OperationStats stats = plan().stats();
        if (decided != null && stats.kind() == OperationKind.ROUTE) {
            stats.notePriority(priority());
        }
        markUnmeasuredIfUnseen();
        end(!refusedByCap && (decided == null || decided.isAdmitted()));
        time.postAll(stats.time(), cpuWithoutEstimates(), watch.executorNanos());
        stats.countEnd();
    }

    @Override
    public boolean isFinished() {
        return life.isFinished();
    }

    @Override
    public boolean hasEnded() {
        return life.isClosed();
    }

    /** Tasks have a call's priority only from when it has met admission, and for as long as somebody waits for it. */
    @Override
    public @Nullable Origin openCall() {
        return claim != null && !life.isClosed() && !life.isAbandoned() ? this : null;
    }

    @Override
    public Origin call() {
        return this;
    }
}
