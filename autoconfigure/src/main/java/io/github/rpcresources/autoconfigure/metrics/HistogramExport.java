package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.noop.NoopMeter;
import java.util.List;
import java.util.Optional;
import org.springframework.util.ClassUtils;

/**
 * Shows ready-made histograms in one registry. Micrometer has no meter for that: its own histograms must be fed each
 * value, at ten times the cost of ours.
 */
interface HistogramExport {
    /** Exports the values under the id, as the registry's filters change it, unless they deny it. */
    void export(Meter.Id id, BucketLayout scale, StripedHistogram values);

    /** Returns the best form that the registry allows. */
    static HistogramExport to(MeterRegistry registry) {
        if (registry instanceof CompositeMeterRegistry composite) {
            return toMembersOf(composite);
        }
        boolean prometheus = ClassUtils.isPresent(
                "io.micrometer.prometheusmetrics.PrometheusMeterRegistry", HistogramExport.class.getClassLoader());
        return prometheus && PrometheusHistograms.suits(registry)
                ? PrometheusHistograms.addTo(registry)
                : new SummaryMeters(registry);
    }

    private static HistogramExport toMembersOf(CompositeMeterRegistry composite) {
        List<HistogramExport> members =
                composite.getRegistries().stream().map(HistogramExport::to).toList();
        return (id, scale, values) -> placeholder(composite, id).ifPresent(filtered -> {
            // It was only for the composite's own filters. Each member now gets the form that suits it.
            composite.remove(filtered);
            members.forEach(member -> member.export(filtered.getId(), scale, values));
        });
    }

    /** Registers a meter that has no measurements, to learn what the filters make of its id. Empty if they deny it. */
    static Optional<Meter> placeholder(MeterRegistry registry, Meter.Id id) {
        Meter meter = Meter.builder(id.getName(), id.getType(), List.of())
                .tags(id.getTags())
                .baseUnit(id.getBaseUnit())
                .description(id.getDescription())
                .register(registry);
        return meter instanceof NoopMeter ? Optional.empty() : Optional.of(meter);
    }
}
