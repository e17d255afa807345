package io.github.rpcresources.internal;

import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.async.internal.CallEnds;
import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.call.internal.BoundCall;
import io.github.rpcresources.call.internal.UnseenCall;
import io.github.rpcresources.cpu.CpuLedger;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.metrics.Metrics;
import io.github.rpcresources.slots.Slots;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.BackgroundThreads;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.Control;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.Wiring;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.util.internal.Clocks;
import java.time.Duration;
import java.util.Optional;

/** The public face of an {@link Engine}, which itself knows nothing of {@link RpcResources}. */
public final class DefaultRpcResources implements RpcResources, Spi, Engine.Owner {
    private static final Duration DEFAULT_GRACE = Duration.ofSeconds(30);

    private final Engine engine;

    public DefaultRpcResources(Settings settings, Clocks clocks) {
        this.engine = new Engine(settings.enabled() ? settings : settings.switchedOff(), clocks);
    }

    @Override
    public Engine engine() {
        return engine;
    }

    @Override
    public Advisor advice() {
        return engine.advisor();
    }

    @Override
    public Wiring wiring() {
        return engine.wiring();
    }

    @Override
    public void beginShutdown() {
        engine.backlogs().beginShutdown();
    }

    @Override
    public Configuration configuration() {
        return engine.configuration();
    }

    @Override
    public Calls calls() {
        return engine.calls();
    }

    @Override
    public BackgroundThreads threads() {
        return engine.threads();
    }

    @Override
    public CpuLedger cpu() {
        return engine.ledger();
    }

    @Override
    public Optional<CallHandle> currentCall() {
        return engine.settings().enabled()
                ? BoundCall.current(engine.ledger())
                : Optional.of(new UnseenCall(CallEnds.ofThisThread()));
    }

    @Override
    public Slots slots() {
        return engine.pools();
    }

    @Override
    public PriorityExecutor executor() {
        return engine.scheduler();
    }

    @Override
    public Metrics metrics() {
        return engine.appMetrics();
    }

    @Override
    public ResourcesSnapshot snapshot() {
        return engine.figures().snapshot();
    }

    @Override
    public Figures figures() {
        return engine.figures();
    }

    @Override
    public Control control() {
        return engine.control();
    }

    @Override
    public void close(Duration grace) {
        engine.close(grace);
    }

    @Override
    public void close() {
        close(DEFAULT_GRACE);
    }
}
