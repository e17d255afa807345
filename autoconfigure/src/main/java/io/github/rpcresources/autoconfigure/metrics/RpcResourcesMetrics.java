package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.internal.Engine;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/** Binds the figures of all four parts to a registry: those there now, and each later one as it appears. */
public final class RpcResourcesMetrics implements MeterBinder {
    private final Engine engine;
    private final Set<MeterRegistry> bound = weakSet();
    private final Set<MeterRegistry> withHistograms = weakSet();

    /** Creates a binder for the given resources. */
    public RpcResourcesMetrics(RpcResources resources) {
        this.engine = Engine.of(resources);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        if (!bound.add(registry)) {
            return;
        }
        Meters meters = new Meters(registry, HistogramExport.to(registry, withHistograms::add));
        engine.watchSettings(meters::settingsChanged);
        CpuMeters.bind(engine, meters);
        MethodMeters.bind(engine, meters);
        RouteMeters.bind(engine, meters);
        SlotMeters.bind(engine.pools(), meters);
        ExecutorMeters.bind(engine.scheduler(), meters);
        BatchingMeters.bind(engine.batching(), meters);
        AppMeters.bind(engine.appMetrics(), meters);
    }

    private static Set<MeterRegistry> weakSet() {
        return Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    }
}
