package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.util.internal.Nanos.toSeconds;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.CpuLedger;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.github.rpcresources.util.internal.Clocks;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Has all the accounts, lets a thread bill to them, and adds them up for readers. The package's overview says how.
 *
 * <p>Any thread may use it, but for {@link #sample}. Billing takes no lock that threads share.
 */
public final class Ledger implements CpuLedger {
    private static final int MAX_SCOPES = 256;
    private static final long HOUSEKEEPING_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long REREAD_CORES_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final CpuScope NO_SCOPE = () -> {};

    private final boolean enabled;
    private final Clocks clocks;
    private final SlidingWindows windows;
    private final Rate processCores;
    private final EventLoopAccounting transport;
    private final CallerRegistry callers;
    private final AccountStacks stacks;
    private final CpuShortage shortage;
    private final BoundedRegistry<TotalsAccount> scopes = new BoundedRegistry<>(MAX_SCOPES, TotalsAccount::new);
    private final Queue<OperationAccount> methods = new ConcurrentLinkedQueue<>();
    private final Queue<OperationAccount> routesAndJobs = new ConcurrentLinkedQueue<>();
    private final TotalsAccount routes = new TotalsAccount("routes");
    private final TotalsAccount jobs = new TotalsAccount("jobs");
    private final ThreadPools threadPools;
    private final StrayWork strayWork;

    /**
     * A virtual thread's stack, or a weak reference to a platform thread's. Shared threads outlive a ledger, and a stack
     * leads through its accounts to the ledger and to the app.
     */
    @SuppressWarnings("ThreadLocalUsage") // One per ledger on purpose: ledgers in one JVM must not share accounts.
    private final ThreadLocal<Object> ownStack = ThreadLocal.withInitial(this::openAccountStack);

    private final TotalsAccount tasks = new TotalsAccount("tasks") {
        @Override
        public boolean followsWork() {
            return false;
        }

        @Override
        public @Nullable String owner() {
            return null;
        }
    };

    // Touched by the sampler only.
    private long housekeepingAtNanos;
    private long coresReadAtNanos;

    /**
     * With {@code enabled} false, scopes do nothing and calls are carried unbilled, but account stacks still work for the
     * task executor.
     */
    public Ledger(boolean enabled, Clocks clocks, SlidingWindows windows) {
        this.enabled = enabled;
        this.clocks = clocks;
        this.windows = windows;
        this.processCores = windows.rate(clocks::processCpuNanos);
        this.transport = new EventLoopAccounting(windows);
        this.callers = new CallerRegistry(windows, clocks::nanoTime);
        this.strayWork = new StrayWork();
        this.shortage = new CpuShortage(clocks, windows);
        this.stacks = new AccountStacks(clocks, windows);
        this.threadPools = stacks.threadPools();
        this.housekeepingAtNanos = clocks.nanoTime();
        this.coresReadAtNanos = housekeepingAtNanos;
        if (enabled) {
            threadPools.sweep();
        }
    }

    public boolean isEnabled() {
        return enabled;
    }

    public Clocks clocks() {
        return clocks;
    }

    /** Returns the calling thread's account stack. */
    public AccountStack accountStack() {
        try {
            Object held = ownStack.get();
            return (AccountStack) requireNonNull(held instanceof WeakReference<?> weak ? weak.get() : held);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private Object openAccountStack() {
        AccountStack opened = stacks.open();
        return opened instanceof PlatformAccountStack ? new WeakReference<>(opened) : opened;
    }

    /** Returns the account for task groups' work that belongs to no RPC or scope. */
    public TotalsAccount tasks() {
        return tasks;
    }

    /** Returns the RPC or scope that the calling thread is working for, if any. */
    public @Nullable Account followed() {
        return accountStack().followed();
    }

    /** Makes an operation's account. Whoever charges a route or a job must charge its {@link #partFor part} too. */
    public OperationAccount newOperation(String name, TrafficCounters traffic, OperationKind kind) {
        OperationAccount account = new OperationAccount(name, windows, traffic);
        if (kind == OperationKind.METHOD) {
            transport.shareOutTo(traffic);
            methods.add(account);
        } else {
            routesAndJobs.add(account);
        }
        return account;
    }

    /**
     * Returns the part of the ledger that a call which begins on this thread is charged to, or null where that is the sum of its
     * operations. Whatever a task group runs counts as the groups' own, unless it is for an RPC. With the ledger off, only
     * they measure.
     */
    @Nullable
    Account partFor(OperationKind kind) {
        if (!enabled) {
            return tasks;
        }
        return switch (kind) {
            case METHOD -> null;
            case ROUTE -> routes;
            case JOB -> accountStack().isInTask() ? tasks : jobs;
        };
    }

    /** Tells the ledger that the transport is calling on this thread. Only the first call on a thread costs much. */
    public void noteTransportThread() {
        if (accountStack() instanceof PlatformAccountStack accountStack && !accountStack.classified) {
            accountStack.classified = true;
            transport.adoptIfEventLoop(accountStack);
        }
    }

    @Override
    public CpuScope open(String name) {
        requireNonNull(name, "name");
        return enabled ? new OpenScope(this, scopes.get(Names.clean(name))) : NO_SCOPE;
    }

    @Override
    public Executor propagating(Executor executor) {
        requireNonNull(executor, "executor");
        return task -> executor.execute(propagate(task));
    }

    @Override
    public Runnable propagate(Runnable task) {
        requireNonNull(task, "task");
        DefaultWorkContext workContext = currentContext();
        return workContext == null ? task : workContext.forTask().wrap(task);
    }

    /** Returns whom this thread works for, to hand on, or null if that is nobody. */
    public @Nullable DefaultWorkContext currentContext() {
        AccountStack accountStack = accountStack();
        Account account = accountStack.followed();
        Origin origin = accountStack.origin();
        return account == null && origin == null ? null : new DefaultWorkContext(this, account, origin);
    }

    /** Starts a callback for the account, which with the ledger off is only carried. Returns the mark for {@link #leave}. */
    public int enter(AccountStack accountStack, @Nullable Account account) {
        return enabled ? accountStack.enterCallback(account) : carry(accountStack, account);
    }

    int carry(AccountStack accountStack, @Nullable Account account) {
        int mark = accountStack.carry(account);
        accountStack.showCarried();
        return mark;
    }

    /** Ends what {@link #enter} began. */
    public void leave(AccountStack accountStack, int mark) {
        if (enabled) {
            accountStack.exit(mark);
        } else {
            accountStack.putDown(mark);
            accountStack.showCarried();
        }
    }

    /** Does one round of the sampler's work. Call it from one thread at a time. */
    public void sample() {
        long now = clocks.nanoTime();
        stacks.sample(now);
        if (now - housekeepingAtNanos >= HOUSEKEEPING_NANOS) {
            housekeepingAtNanos = now;
            methods.forEach(OperationAccount::review);
            routesAndJobs.forEach(OperationAccount::review);
            transport.shareOut();
            if (enabled) {
                threadPools.sweepIfDue(now);
            }
        }
        if (now - coresReadAtNanos >= REREAD_CORES_NANOS) {
            coresReadAtNanos = now;
            clocks.rereadAvailableCores();
        }
    }

    /** Returns each kind of owner's CPU since startup, with the threads read just now. What is unknown is left out. */
    public Map<OwnerKind, Long> nanosByKind() {
        Map<OwnerKind, Long> totals = new EnumMap<>(OwnerKind.class);
        totals.put(OwnerKind.TASKS, tasks.cpuNanos());
        if (enabled) {
            threadPools.sweepCheaply();
            totals.put(OwnerKind.METHODS, sum(methods));
            totals.put(OwnerKind.ROUTES, routes.cpuNanos());
            totals.put(OwnerKind.JOBS, jobs.cpuNanos());
            totals.put(OwnerKind.SCOPES, sum(scopes.all()));
            totals.put(OwnerKind.TRANSPORT, transport.cpuNanos());
            totals.put(OwnerKind.GC, threadPools.cpuNanos(ThreadKind.GC));
            totals.put(OwnerKind.JIT, threadPools.cpuNanos(ThreadKind.JIT));
            totals.put(OwnerKind.JVM, threadPools.cpuNanos(ThreadKind.JVM));
            totals.put(OwnerKind.APP, threadPools.cpuNanos(ThreadKind.APP));
        }
        long processNanos = clocks.processCpuNanos();
        if (processNanos >= 0) {
            totals.put(OwnerKind.PROCESS, processNanos);
        }
        return totals;
    }

    public AccountStacks stacks() {
        return stacks;
    }

    public ThreadPools threadPools() {
        return threadPools;
    }

    public StrayWork strayWork() {
        return strayWork;
    }

    public BoundedRegistry<TotalsAccount> scopes() {
        return scopes;
    }

    public EventLoopAccounting transport() {
        return transport;
    }

    public CallerRegistry callers() {
        return callers;
    }

    /** Returns all the CPU that has an owner. */
    public long billedNanos() {
        return sum(methods)
                + sum(scopes.all())
                + tasks.cpuNanos()
                + transport.cpuNanos()
                + routes.cpuNanos()
                + jobs.cpuNanos();
    }

    private static long sum(Collection<? extends TotalsAccount> accounts) {
        return accounts.stream().mapToLong(TotalsAccount::cpuNanos).sum();
    }

    public CpuSnapshot snapshot(List<CpuSnapshot.RunningCall> runningCalls) {
        if (enabled) {
            stacks.forgetEndedThreads();
            threadPools.sweep();
        }
        long methodNanos = sum(methods);
        long scopeNanos = sum(scopes.all());
        long taskNanos = tasks.cpuNanos();
        long transportNanos = transport.cpuNanos();
        long routeNanos = routes.cpuNanos();
        long jobNanos = jobs.cpuNanos();
        long billedNanos = methodNanos + scopeNanos + taskNanos + transportNanos;
        long reading = clocks.processCpuNanos();
        // The process clock moves in steps of 10 ms, so it can lag the thread clocks that it is the sum of.
        long processNanos = Math.max(reading, billedNanos + routeNanos + jobNanos);
        long restNanos = processNanos - billedNanos - routeNanos - jobNanos;
        List<CpuSnapshot.ThreadPool> threads = threadPools.snapshot(reading < 0 ? Long.MAX_VALUE : restNanos);
        double threadSeconds =
                threads.stream().mapToDouble(CpuSnapshot.ThreadPool::cpuSeconds).sum();
        return new CpuSnapshot(
                clocks.availableCores(),
                reading < 0 ? null : toSeconds(processNanos),
                reading < 0 ? null : Math.max(0, processCores.perNano()),
                toSeconds(methodNanos),
                toSeconds(taskNanos),
                toSeconds(scopeNanos),
                toSeconds(transportNanos),
                reading < 0 ? null : toSeconds(processNanos - billedNanos),
                transport.snapshot(),
                scopes.all().stream()
                        .map(scope -> new CpuSnapshot.Scope(
                                scope.name(), scope.knownCpuSeconds(), scope.knownAllocatedBytes()))
                        .sorted(Comparator.comparing(
                                CpuSnapshot.Scope::cpuSeconds, Comparator.nullsLast(Comparator.reverseOrder())))
                        .toList(),
                enabled ? callers.snapshot() : List.of(),
                runningCalls,
                toSeconds(routeNanos),
                threads,
                reading < 0 ? null : Math.max(0, toSeconds(restNanos) - threadSeconds),
                toSeconds(jobNanos),
                shortage.throttledShare(),
                shortage.pressure());
    }

    /**
     * The unattributed rest has no counter: it is a difference of clocks that step apart, and a counter that once goes down
     * reads as a restart.
     */
    public void declareMeters(Meters meters) {
        meters.gauge(
                "cpu.available",
                Meters.CORES,
                "The container's CPU quota, or else the processor count",
                clocks::availableCores);
        if (clocks.processCpuNanos() >= 0) {
            meters.seconds("cpu.process", "CPU time of the whole process", clocks::processCpuNanos);
        }
        shortage.declareMeters(meters);
        String billed = "CPU time with a known owner, each second counted once";
        meters.tagged("owner", "task").seconds("cpu.billed", billed, tasks::cpuNanos);
        if (!enabled) {
            return;
        }

        meters.tagged("owner", "method").seconds("cpu.billed", billed, () -> sum(methods));
        meters.tagged("owner", "scope").seconds("cpu.billed", billed, () -> sum(scopes.all()));
        meters.tagged("owner", "transport").seconds("cpu.billed", billed, transport::cpuNanos);
        meters.seconds("cpu.routes", "CPU time of HTTP requests, outside task groups", routes::cpuNanos);
        meters.seconds("cpu.jobs", "CPU time of scheduled methods and listeners, outside task groups", jobs::cpuNanos);
        for (ThreadKind kind : ThreadKind.values()) {
            meters.tagged("kind", kind.name().toLowerCase(Locale.ROOT))
                    .seconds(
                            "cpu.threads",
                            "CPU time outside any call, task or scope, by the kind of thread",
                            () -> threadPools.cpuNanos(kind));
        }
        transport
                .loops()
                .watch(loop -> meters.tagged("thread", loop.name())
                        .share(
                                "cpu.transport.utilization",
                                "Share of one core that an event loop used over the last minute",
                                loop::utilization));
        scopes.watch(scope -> {
            Meters ofScope = meters.tagged("scope", scope.name());
            ofScope.seconds("cpu.scope", "CPU time charged to a named scope", scope::cpuNanos);
            ofScope.bytes("cpu.scope.allocated", "Heap allocated in a named scope", scope::allocatedBytes);
        });
    }
}
