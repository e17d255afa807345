package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.metrics.internal.Counts;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.NamingConvention;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
    public void export(Meter.Id id, Scale scale, StripedHistogram values) {
        HistogramExport.placeholder(registry, id).map(Meter::getId).ifPresent(filtered -> {
            NamingConvention naming = registry.config().namingConvention();
            Labels.Builder labels = Labels.builder();
            filtered.getConventionTags(naming).forEach(tag -> labels.label(tag.getKey(), tag.getValue()));
            families.computeIfAbsent(
                            filtered.getConventionName(naming),
                            name -> new Family(name, filtered.getDescription(), scale))
                    .add(labels.build(), values);
        });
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
        private final Scale scale;
        private final Map<Labels, Set<StripedHistogram>> series = new ConcurrentHashMap<>();

        Family(String name, @Nullable String help, Scale scale) {
            this.name = name;
            this.help = help;
            this.scale = scale;
        }

        void add(Labels labels, StripedHistogram values) {
            series.computeIfAbsent(labels, key -> ConcurrentHashMap.newKeySet()).add(values);
        }

        HistogramSnapshot snapshot() {
            HistogramSnapshot.Builder snapshot =
                    HistogramSnapshot.builder().name(name).help(help);
            series.forEach((labels, parts) -> snapshot.dataPoint(
                    point(labels, parts.stream().map(StripedHistogram::total).toList())));
            return snapshot.build();
        }

        private HistogramDataPointSnapshot point(Labels labels, List<Counts> parts) {
            ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
            long below = 0;
            for (long edge : scale.edges().toArray()) {
                long atMost = 0;
                for (Counts part : parts) {
                    atMost += part.countAtMost(edge);
                }
                buckets.bucket(scale.toBaseUnit((double) edge), atMost - below);
                below = atMost;
            }
            buckets.bucket(
                    Double.POSITIVE_INFINITY,
                    parts.stream().mapToLong(Counts::count).sum() - below);
            return HistogramDataPointSnapshot.builder()
                    .labels(labels)
                    .classicHistogramBuckets(buckets.build())
                    .sum(scale.toBaseUnit(
                            parts.stream().mapToDouble(Counts::sum).sum()))
                    .build();
        }
    }
}
