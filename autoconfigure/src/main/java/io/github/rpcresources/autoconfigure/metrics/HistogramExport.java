package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.spi.Exporter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/**
 * Shows ready-made histograms in one registry. Micrometer has no meter for that: its own histograms must be fed each
 * value, at ten times the cost of ours.
 */
interface HistogramExport {
    /** Exports the values under the id, as the registry's filters change it, unless they deny it. */
    void export(Meter.Id id, Exporter.Histogram values);

    /**
     * Returns the best form that the registry allows, or that each of a composite's members does.
     *
     * @param claim asked once for each registry that would get histograms. Composites may hold one registry twice over, or
     *     share it, and a second set would make its every scrape invalid
     */
    static HistogramExport to(MeterRegistry registry, Predicate<MeterRegistry> claim) {
        List<HistogramExport> exports =
                leavesOf(registry).filter(claim).map(HistogramExport::toLeaf).toList();
        if (exports.isEmpty()) {
            return (id, values) -> {};
        }
        if (!(registry instanceof CompositeMeterRegistry)) {
            return exports.get(0);
        }
        return (id, values) -> FilteredIds.unlessDenied(registry, id)
                .ifPresent(filtered -> exports.forEach(member -> member.export(filtered, values)));
    }

    /** Passes over the filters of inner composites, as Micrometer does for its own meters. */
    static Stream<MeterRegistry> leavesOf(MeterRegistry registry) {
        return registry instanceof CompositeMeterRegistry composite
                ? composite.getRegistries().stream().flatMap(HistogramExport::leavesOf)
                : Stream.of(registry);
    }

    private static HistogramExport toLeaf(MeterRegistry registry) {
        boolean prometheus = ClassUtils.isPresent(
                "io.micrometer.prometheusmetrics.PrometheusMeterRegistry", HistogramExport.class.getClassLoader());
        return prometheus && PrometheusHistograms.suits(registry)
                ? PrometheusHistograms.addTo(registry)
                : new SummaryMeters(registry);
    }
}
