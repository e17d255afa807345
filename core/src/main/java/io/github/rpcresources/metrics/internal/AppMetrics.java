package io.github.rpcresources.metrics.internal;

import io.github.rpcresources.metrics.Counter;
import io.github.rpcresources.metrics.Histogram;
import io.github.rpcresources.metrics.Metrics;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.concurrent.atomic.LongAdder;

/** The app's own counters and histograms, by name. */
public final class AppMetrics implements Metrics {
    private static final int MAX_NAMES = 256;

    private final BoundedRegistry<NamedCounter> counters = new BoundedRegistry<>(MAX_NAMES, NamedCounter::new);
    private final BoundedRegistry<NamedHistogram> histograms;

    public AppMetrics(SlidingWindows windows) {
        this.histograms = new BoundedRegistry<>(MAX_NAMES, name -> new NamedHistogram(name, windows.histogram()));
    }

    @Override
    public Counter counter(String name) {
        return counters.get(Names.clean(name));
    }

    @Override
    public Histogram histogram(String name) {
        return histograms.get(Names.clean(name)).histogram();
    }

    /** The app's names go in a tag, so they cannot clash with any meter. */
    public void declareMeters(Meters meters) {
        counters.watch(counter -> meters.tagged("name", counter.name)
                .count("app.events", "One of the app's own counters", counter::total));
        histograms.watch(named -> meters.tagged("name", named.name)
                .histogram("app.values", "One of the app's own histograms", BucketLayout.ANY, named.histogram));
    }

    private record NamedHistogram(String name, StripedHistogram histogram) {}

    private static final class NamedCounter implements Counter {
        private final String name;
        private final LongAdder total = new LongAdder();

        private NamedCounter(String name) {
            this.name = name;
        }

        @Override
        public void increment() {
            total.increment();
        }

        @Override
        public void add(long amount) {
            total.add(Math.max(0, amount));
        }

        @Override
        public long total() {
            return total.sum();
        }
    }
}
