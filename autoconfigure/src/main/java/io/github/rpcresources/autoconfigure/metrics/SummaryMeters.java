package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A histogram for registries that cannot take buckets: its count and sum, which add up across instances, and two
 * percentiles of the last minute, which do not.
 */
final class SummaryMeters implements HistogramExport {
    private final MeterRegistry registry;

    SummaryMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public void export(Meter.Id id, Scale scale, StripedHistogram values) {
        // A filter that names the histogram must govern its parts too, though their names are longer.
        HistogramExport.placeholder(registry, id).ifPresent(placeholder -> {
            registry.remove(placeholder);
            counter(id, ".count", null, values, from -> (double) from.total().count());
            counter(
                    id,
                    ".sum",
                    id.getBaseUnit(),
                    values,
                    from -> scale.toBaseUnit(from.total().sum()));
            percentile(id, "0.5", scale, values, Distribution::p50);
            percentile(id, "0.99", scale, values, Distribution::p99);
        });
    }

    private void counter(
            Meter.Id id,
            String suffix,
            @Nullable String unit,
            StripedHistogram values,
            ToDoubleFunction<StripedHistogram> total) {
        FunctionCounter.builder(id.getName() + suffix, values, total)
                .tags(id.getTags())
                .baseUnit(unit)
                .description(id.getDescription())
                .register(registry);
    }

    private void percentile(
            Meter.Id id,
            String phi,
            Scale scale,
            StripedHistogram values,
            Function<Distribution, @Nullable Double> pick) {
        ToDoubleFunction<StripedHistogram> read = from -> {
            Double value = pick.apply(from.lastMinute());
            return value == null ? Double.NaN : scale.toBaseUnit(value);
        };
        Gauge.builder(id.getName() + ".percentile", values, read)
                .tags(id.getTags())
                .tag("phi", phi)
                .baseUnit(id.getBaseUnit())
                .description(id.getDescription())
                .register(registry);
    }
}
