package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.spi.Exporter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.NamingConvention;
import io.micrometer.core.instrument.noop.NoopMeter;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * True Prometheus histograms, from a collector beside Micrometer's own.
 *
 * <p>Each has a placeholder meter in the registry, which adds nothing to a scrape. It gives the name and labels after
 * common tags and filters, and lets filters that cap the number of series count this one. Histograms that a filter
 * gives the same labels are added up, since a repeated series would fail the whole scrape.
 */
final class PrometheusHistograms implements HistogramExport, MultiCollector {
    private final MeterRegistry registry;
    private final Map<String, Family> families = new ConcurrentHashMap<>();

    private PrometheusHistograms(MeterRegistry registry) {
        this.registry = registry;
    }

    static boolean suits(MeterRegistry registry) {
        return registry instanceof PrometheusMeterRegistry;
    }

    static HistogramExport addTo(MeterRegistry registry) {
        var histograms = new PrometheusHistograms(registry);
        ((PrometheusMeterRegistry) registry).getPrometheusRegistry().register(histograms);
        return histograms;
    }

    @Override
    public void export(Meter.Id id, Exporter.Histogram values) {
        registerPlaceholder(id).ifPresent(filtered -> {
            NamingConvention naming = registry.config().namingConvention();
            Labels.Builder labels = Labels.builder();
            filtered.getConventionTags(naming).forEach(tag -> labels.label(tag.getKey(), tag.getValue()));
            families.computeIfAbsent(
                            filtered.getConventionName(naming),
                            name -> new Family(name, filtered.getDescription(), values.edges()))
                    .add(labels.build(), values);
        });
    }

    /** Returns the id as the filters have made it. Empty if they deny it. */
    private Optional<Meter.Id> registerPlaceholder(Meter.Id id) {
        Meter meter = Meter.builder(id.getName(), id.getType(), List.of())
                .tags(id.getTags())
                .baseUnit(id.getBaseUnit())
                .description(id.getDescription())
                .register(registry);
        return meter instanceof NoopMeter ? Optional.empty() : Optional.of(meter.getId());
    }

    @Override
    public MetricSnapshots collect() {
        MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
        families.values().forEach(family -> snapshots.metricSnapshot(family.snapshot()));
        return snapshots.build();
    }

    /** The series of one name. */
    private static final class Family {
        private final String name;
        private final @Nullable String help;
        private final double[] upperBounds;

        /** In the order that Prometheus's client would otherwise sort them into at every scrape. */
        private final Map<Labels, Set<Exporter.Histogram>> series = new ConcurrentSkipListMap<>();

        Family(String name, @Nullable String help, double[] edges) {
            this.name = name;
            this.help = help;
            this.upperBounds = DoubleStream.concat(Arrays.stream(edges), DoubleStream.of(Double.POSITIVE_INFINITY))
                    .toArray();
        }

        void add(Labels labels, Exporter.Histogram values) {
            series.computeIfAbsent(labels, key -> new CopyOnWriteArraySet<>()).add(values);
        }

        HistogramSnapshot snapshot() {
            HistogramSnapshot.Builder snapshot =
                    HistogramSnapshot.builder().name(name).help(help);
            series.forEach((labels, parts) -> snapshot.dataPoint(point(labels, parts)));
            return snapshot.build();
        }

        private HistogramDataPointSnapshot point(Labels labels, Set<Exporter.Histogram> parts) {
            long[] inBucket = new long[upperBounds.length];
            double sum = 0;
            for (Exporter.Histogram part : parts) {
                Exporter.Contents counts = part.total();
                long[] atMost = counts.countsAtMostEdges();
                for (int i = 0; i < inBucket.length; i++) {
                    inBucket[i] += (i < atMost.length ? atMost[i] : counts.count()) - (i > 0 ? atMost[i - 1] : 0);
                }
                sum += counts.sum();
            }
            return HistogramDataPointSnapshot.builder()
                    .labels(labels)
                    .classicHistogramBuckets(ClassicHistogramBuckets.of(upperBounds, inBucket))
                    .sum(sum)
                    .build();
        }
    }
}
