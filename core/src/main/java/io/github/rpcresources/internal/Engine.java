package io.github.rpcresources.internal;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.internal.Advisor;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.BatchingConfig;
import io.github.rpcresources.call.internal.ClosedCalls;
import io.github.rpcresources.cpu.CpuLedger;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.cpu.internal.CpuConfig;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.ExecutorConfig;
import io.github.rpcresources.executor.internal.RpcLoad;
import io.github.rpcresources.metrics.Metrics;
import io.github.rpcresources.metrics.internal.AppMetrics;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.MethodRules;
import io.github.rpcresources.slots.Slots;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.SlotConfig;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the parts, joins them up and ends them. Interceptors and meters reach the live parts through here. */
public final class Engine implements RpcResources {
    private static final Duration DEFAULT_GRACE = Duration.ofSeconds(30);

    private final Threads threads = new Threads();
    private final ClosedCalls closedCalls = new ClosedCalls();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final List<Supplier<List<Advice>>> adviceSources = new CopyOnWriteArrayList<>();

    private final SlidingWindows windows;
    private final @Nullable String callerHeader;
    private final Duration maxWait;
    private final Ledger ledger;
    private final AppMetrics appMetrics;
    private final SlotPoolRegistry pools;
    private final DefaultPriorityExecutor scheduler;
    private final Batching batching;
    private final MethodRegistry methods;
    private final Advisor advisor;

    private final SettingsCheck settingsCheck;

    public Engine(
            CpuConfig cpu,
            SlotConfig slots,
            ExecutorConfig executor,
            BatchingConfig batching,
            MethodRules rules,
            Clocks clocks) {
        this.windows = new SlidingWindows(clocks::nanoTime);
        this.callerHeader = cpu.callerHeader();
        this.maxWait = slots.maxWait();
        this.ledger = new Ledger(cpu.enabled(), clocks, windows);
        this.appMetrics = new AppMetrics(windows);
        this.pools = new SlotPoolRegistry(slots, windows, ledger.clocks(), threads.timer());
        this.scheduler = new DefaultPriorityExecutor(executor, ledger, windows, new ServerLoad(pools.server()));
        this.batching = new Batching(batching, rules, windows);
        this.advisor = new Advisor(ledger, pools, scheduler, this.batching, windows);
        this.methods = new MethodRegistry(rules, ledger, windows, pools.server(), this.batching, advisor);
        this.settingsCheck =
                new SettingsCheck(rules, methods, this.batching, pools.server().limit() != null);
        threads.startSampler(
                cpu.sampleInterval(),
                List.of(
                        ledger::sample,
                        closedCalls::tick,
                        pools::tick,
                        scheduler::tick,
                        this.batching::tick,
                        advisor::tick,
                        windows::tick));
    }

    public static Engine of(RpcResources resources) {
        if (resources instanceof Engine engine) {
            return engine;
        }
        throw new IllegalArgumentException("RpcResources must come from RpcResources.builder(), but this is a "
                + resources.getClass().getName());
    }

    @Override
    public CpuLedger cpu() {
        return ledger;
    }

    @Override
    public Slots slots() {
        return pools;
    }

    @Override
    public PriorityExecutor executor() {
        return scheduler;
    }

    @Override
    public Metrics metrics() {
        return appMetrics;
    }

    public Ledger ledger() {
        return ledger;
    }

    public MethodRegistry methods() {
        return methods;
    }

    public SlotPoolRegistry pools() {
        return pools;
    }

    public DefaultPriorityExecutor scheduler() {
        return scheduler;
    }

    public Batching batching() {
        return batching;
    }

    public AppMetrics appMetrics() {
        return appMetrics;
    }

    public SlidingWindows windows() {
        return windows;
    }

    /** Adds findings from outside core. The source is asked each time that advice is read, on the reader's thread. */
    public void addAdvice(Supplier<List<Advice>> source) {
        adviceSources.add(source);
    }

    public ClosedCalls closedCalls() {
        return closedCalls;
    }

    public Threads threads() {
        return threads;
    }

    public @Nullable String callerHeader() {
        return callerHeader;
    }

    public Duration maxWait() {
        return maxWait;
    }

    public SettingsCheck settingsCheck() {
        return settingsCheck;
    }

    public Optional<MethodSnapshot> methodSnapshot(String name) {
        return methods.stats().find(name).map(MethodStats::snapshot);
    }

    /** Returns one component of {@link #snapshot} by its name, and spares the work for the others. */
    public Optional<Object> sectionSnapshot(String name) {
        return Optional.ofNullable(
                switch (name) {
                    case "cpu" -> ledger.snapshot();
                    case "methods" -> methods.snapshot();
                    case "slots" -> pools.snapshot();
                    case "executor" -> scheduler.snapshot();
                    case "batching" -> batching.snapshot();
                    case "advice" -> advice(ledger.snapshot());
                    default -> null;
                });
    }

    @Override
    public ResourcesSnapshot snapshot() {
        CpuSnapshot cpu = ledger.snapshot();
        return new ResourcesSnapshot(
                cpu, methods.snapshot(), pools.snapshot(), scheduler.snapshot(), batching.snapshot(), advice(cpu));
    }

    private List<Advice> advice(CpuSnapshot cpu) {
        List<Advice> advice = new ArrayList<>(advisor.advise(cpu));
        advice.addAll(settingsCheck.findings());
        adviceSources.forEach(source -> advice.addAll(source.get()));
        return List.copyOf(advice);
    }

    @Override
    public void close(Duration grace) {
        if (closed.getAndSet(true)) {
            return;
        }
        try {
            scheduler.close(grace);
        } finally {
            pools.close();
            threads.close();
        }
    }

    @Override
    public void close() {
        close(DEFAULT_GRACE);
    }

    private record ServerLoad(DefaultSlotPool pool) implements RpcLoad {
        @Override
        public boolean waiting() {
            return pool.isBackedUp();
        }

        @Override
        public boolean inFlight() {
            return pool.inUse() > 0;
        }

        @Override
        public long arrivals() {
            return pool.arrivals();
        }
    }
}
