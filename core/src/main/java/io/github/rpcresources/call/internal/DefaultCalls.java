package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.CapStore;
import io.github.rpcresources.spi.LoadReport;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.WorkContext;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.ThreadCauses;
import io.github.rpcresources.time.internal.Wait;
import io.github.rpcresources.time.internal.WaitFrames;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Begins calls, and holds what they all share. */
public final class DefaultCalls implements Calls {
    private final Ledger ledger;
    private final DefaultSlotPool pool;
    private final MethodRegistry methods;
    private final RouteRegistry routes;
    private final Checkpoints checkpoints;
    private final CallThreads threads;
    private final Executor handOver;
    private final BlockedWaiters blockedWaiters = new BlockedWaiters();

    private final JobRegistry jobs;
    private final Callers callers;
    private final LoadMeter load;
    private final OpenCalls open = new OpenCalls();
    private final WaitFrames waitFrames = new WaitFrames();
    private final LockHolders lockHolders;
    private final CallSampler sampler;
    private final RunningCalls running;

    /** {@code handOver} runs a brief task on a platform thread. */
    public DefaultCalls(
            Ledger ledger,
            DefaultSlotPool pool,
            MethodRegistry methods,
            RouteRegistry routes,
            JobRegistry jobs,
            Callers callers,
            LoadMeter load,
            Executor handOver) {
        this.threads = new CallThreads(pool, ledger.clocks());
        this.handOver = handOver;
        this.ledger = ledger;
        this.pool = pool;
        this.methods = methods;
        this.routes = routes;
        this.jobs = jobs;
        this.callers = callers;
        this.load = load;
        this.checkpoints = new Checkpoints(ledger);
        this.lockHolders = new LockHolders(ledger.stacks());
        this.sampler =
                new CallSampler(ledger, open, new ThreadCauses(ledger.clocks(), waitFrames, lockHolders::nameOf));
        this.running = new RunningCalls(ledger.stacks(), open, sampler::stateOf);
    }

    /** Says that the call which this thread works for, if there is one, has begun to wait. */
    public static Wait beginWait(Ledger ledger, Cause cause) {
        ActiveCall call = ActiveCall.behind(ledger.currentContext());
        return call == null ? Wait.NONE : call.time().begin(cause);
    }

    @Override
    public Plan method(String fullName, String type) {
        return methods.plan(fullName, type);
    }

    @Override
    public RouteRegistry routes() {
        return routes;
    }

    /** Begins an RPC. It has no figures unless it is bound, which one of a method that the server does not have never is. */
    public ActiveCall beginRpc(String method) {
        return opened(new ActiveCall(this, null, null, threads.newArrival(method)));
    }

    @Override
    public ActiveCall begin(Operation fallback, Call.@Nullable Finder finder) {
        return opened(new ActiveCall(this, (Plan) fallback, finder, null));
    }

    @Override
    public ActiveCall beginJob(String name) {
        Plan plan = jobs.plan(name);
        ActiveCall run = begin(plan, null);
        run.bind(plan);
        return run;
    }

    private ActiveCall opened(ActiveCall call) {
        open.add(call);
        return call;
    }

    @Override
    public @Nullable ActiveCall current() {
        return ActiveCall.behind(ledger.currentContext());
    }

    @Override
    public void watchHikariPools(Supplier<List<String>> exhausted) {
        waitFrames.nameHikariPoolsBy(exhausted);
    }

    @Override
    public void nameCallers() {
        ledger.callers().startNaming();
    }

    @Override
    public void shareCapsThrough(CapStore store) {
        callers.caps().shareThrough(store);
    }

    @Override
    public @Nullable LoadReport loadReport() {
        return load.report();
    }

    @Override
    public @Nullable WorkContext currentContext() {
        return ledger.currentContext();
    }

    @Override
    public Predicate<Call> atWork() {
        Set<Call> worked = new HashSet<>();
        ledger.stacks().forEachOpenAccount(account -> {
            ActiveCall call = ActiveCall.behind(account);
            if (call != null) {
                worked.add(call);
            }
        });
        return worked::contains;
    }

    public void tick() {
        threads.tick();
        load.tick();
        callers.tick();
        if (sampler.tick()) {
            long now = ledger.clocks().nanoTime();
            operations().forEach(row -> row.time().trend().endSecond(now));
            running.sweep();
        }
    }

    /** Returns the row of every method, route and job. */
    public Stream<OperationStats> operations() {
        return Stream.of(methods.stats(), routes.rows(), jobs.rows()).flatMap(rows -> rows.all().stream());
    }

    public MethodRegistry methods() {
        return methods;
    }

    public JobRegistry jobs() {
        return jobs;
    }

    public Callers callers() {
        return callers;
    }

    LoadMeter load() {
        return load;
    }

    public OpenCalls open() {
        return open;
    }

    public RunningCalls running() {
        return running;
    }

    public WaitFrames waitFrames() {
        return waitFrames;
    }

    public LockHolders lockHolders() {
        return lockHolders;
    }

    @Override
    public void watchContainer(IntSupplier waitingForThreads) {
        threads.watchContainer(waitingForThreads);
    }

    public CallThreads threads() {
        return threads;
    }

    Executor handOver() {
        return handOver;
    }

    public Ledger ledger() {
        return ledger;
    }

    public DefaultSlotPool pool() {
        return pool;
    }

    Checkpoints checkpoints() {
        return checkpoints;
    }

    BlockedWaiters blockedWaiters() {
        return blockedWaiters;
    }

    public void close() {
        callers.caps().close();
        checkpoints.close();
        open.close();
    }
}
