package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.spi.Spi;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/** Binds all our meters to a registry: those there now, and each later one as it appears. */
public final class RpcResourcesMetrics implements MeterBinder {
    private final Figures figures;
    private final Set<MeterRegistry> bound = weakSet();
    private final Set<MeterRegistry> withHistograms = weakSet();

    /** Creates a binder for the given resources. */
    public RpcResourcesMetrics(RpcResources resources) {
        this.figures = Spi.of(resources).figures();
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        if (bound.add(registry)) {
            figures.exportTo(new MicrometerExporter(registry, HistogramExport.to(registry, withHistograms::add)));
        }
    }

    private static Set<MeterRegistry> weakSet() {
        return Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    }
}
