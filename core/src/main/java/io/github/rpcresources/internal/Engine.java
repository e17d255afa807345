package io.github.rpcresources.internal;

import io.github.rpcresources.async.internal.AsyncFollowing;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.BatchingSettings;
import io.github.rpcresources.call.internal.Callers;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.JobRegistry;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.RouteRegistry;
import io.github.rpcresources.caps.internal.CapRegistry;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.metrics.internal.AppMetrics;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.profile.internal.Profiler;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.Control;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.StreamSettings;
import io.github.rpcresources.util.internal.Clocks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes the parts, joins them up and ends them. It has no logic of its own, and no part knows it. {@code DefaultRpcResources}
 * shows the parts to the app and to other modules, and the gRPC adapter takes those that it needs as it is wired.
 */
public final class Engine {
    /** What the app holds in place of an engine. */
    public interface Owner {
        Engine engine();
    }

    private final Threads threads = new Threads();
    private final AtomicBoolean closed = new AtomicBoolean();

    private final Ledger ledger;
    private final AppMetrics appMetrics;
    private final SlotPoolRegistry pools;
    private final DefaultPriorityExecutor scheduler;
    private final Batching batching;
    private final Backlogs backlogs;
    private final ThreadSources threadSources;
    private final MethodRegistry methods;
    private final DefaultCalls calls;
    private final AsyncFollowing following;
    private final Reporting reporting;
    private final DefaultFigures figures;
    private final Control control;

    private final SettingsInForce configuration;

    public Engine(Settings settings, Clocks clocks) {
        this.configuration = new SettingsInForce(settings, closed::get);
        CpuSettings cpu = CpuSettings.of(settings);
        OperationRules<MethodMatch> rules = MethodMatch.rulesOf(settings);
        var windows = new SlidingWindows(clocks::nanoTime);
        this.ledger = new Ledger(cpu.enabled(), clocks, windows);
        this.appMetrics = new AppMetrics(windows);
        this.pools = new SlotPoolRegistry(
                PoolSettings.of(settings),
                windows,
                ledger.clocks(),
                threads.timer(),
                threads.asyncWork(),
                cause -> DefaultCalls.beginWait(ledger, cause));
        this.scheduler = new DefaultPriorityExecutor(
                ExecutorSettings.of(settings),
                ledger,
                windows,
                new ServerLoad(pools.server()),
                threads.timer(),
                threads);
        this.batching = new Batching(BatchingSettings.of(settings), rules, windows);
        this.backlogs = new Backlogs(StreamSettings.of(settings), clocks::nanoTime);
        this.methods = new MethodRegistry(rules, ledger, windows, pools.server(), batching::covers);
        var routes = new RouteRegistry(ledger, windows, pools.server());
        this.calls = new DefaultCalls(
                ledger,
                pools.server(),
                methods,
                routes,
                new JobRegistry(ledger, windows),
                new Callers(ledger, new CapRegistry(clocks, threads.timer(), threads::offerStoreWork), settings),
                new LoadMeter(
                        settings.general().get(LoadMeter.ENABLED),
                        clocks,
                        new ServerLoad(pools.server())::shareOfSlots),
                threads::handOver);
        this.reporting = new Reporting(settings, calls, pools, scheduler, batching, backlogs);
        this.threadSources = new ThreadSources(configuration, reporting.wiring());
        this.figures = new DefaultFigures(calls, pools, scheduler, batching, backlogs, appMetrics, reporting);
        this.control = new DefaultControl(new Profiler(calls, figures::ownerNames, closed::get), calls.running());
        this.following = new AsyncFollowing(ledger, cpu.followAsync());
        configuration.watch(this::reconfigure);
        threads.startSampler(
                cpu.sampleInterval(),
                List.of(
                        ledger::sample,
                        calls::tick,
                        pools::tick,
                        scheduler::tick,
                        batching::tick,
                        backlogs::tick,
                        reporting::tick,
                        windows::tick));
    }

    /** Returns the engine behind an {@code RpcResources}. */
    public static Engine of(AutoCloseable resources) {
        if (resources instanceof Owner owner) {
            return owner.engine();
        }
        throw new IllegalArgumentException("RpcResources must come from RpcResources.builder(), but this is a "
                + resources.getClass().getName());
    }

    public Settings settings() {
        return configuration.settings();
    }

    public Configuration configuration() {
        return configuration;
    }

    /** No part may refuse. Plans are made from batching, and waiters are served under both limits. */
    private void reconfigure(Settings wanted) {
        OperationRules<MethodMatch> rules = MethodMatch.rulesOf(wanted);
        PoolSettings slots = PoolSettings.of(wanted);
        batching.reconfigure(BatchingSettings.of(wanted), rules);
        backlogs.reconfigure(StreamSettings.of(wanted));
        methods.reconfigure(rules, slots.enforce());
        calls.callers().reconfigure(wanted);
        pools.server().reconfigure(slots);
        scheduler.reconfigure(ExecutorSettings.of(wanted));
        reporting.reconfigure(wanted);
        figures.settingsChanged();
    }

    public DefaultFigures figures() {
        return figures;
    }

    public Control control() {
        return control;
    }

    public Ledger ledger() {
        return ledger;
    }

    public DefaultCalls calls() {
        return calls;
    }

    public MethodRegistry methods() {
        return methods;
    }

    public AsyncFollowing following() {
        return following;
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

    public Backlogs backlogs() {
        return backlogs;
    }

    public ThreadSources threadSources() {
        return threadSources;
    }

    public AppMetrics appMetrics() {
        return appMetrics;
    }

    public Advisor advisor() {
        return reporting.advisor();
    }

    public Threads threads() {
        return threads;
    }

    public WiringNotes wiring() {
        return reporting.wiring();
    }

    public void close(Duration grace) {
        if (closed.getAndSet(true)) {
            return;
        }
        backlogs.close();
        try {
            scheduler.close(grace);
        } finally {
            calls.close();
            following.close();
            pools.close();
            batching.calls().close();
            threads.close();
        }
    }
}
