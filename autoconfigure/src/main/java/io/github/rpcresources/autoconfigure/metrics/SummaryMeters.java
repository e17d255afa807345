package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.spi.Exporter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A histogram for registries that cannot take buckets: its count and sum, which add up across instances, and two
 * percentiles of the last minute, which do not.
 */
final class SummaryMeters implements HistogramExport {
    private final MeterRegistry registry;
    private final MergingMeters meters;

    SummaryMeters(MeterRegistry registry) {
        this.registry = registry;
        this.meters = new MergingMeters(registry);
    }

    @Override
    public void export(Meter.Id id, Exporter.Histogram values) {
        // A filter that names the histogram must govern its parts too, though their names are longer.
        if (FilteredIds.unlessDenied(registry, id).isPresent()) {
            meters.counter(
                    part(id, ".count", null), () -> (double) values.total().count());
            meters.counter(
                    part(id, ".sum", id.getBaseUnit()), () -> values.total().sum());
            percentile(id, "0.5", () -> values.lastMinute().p50());
            percentile(id, "0.99", () -> values.lastMinute().p99());
        }
    }

    private static Meter.Id part(Meter.Id id, String suffix, @Nullable String unit) {
        return id.withName(id.getName() + suffix).withBaseUnit(unit);
    }

    /**
     * Of percentiles that a filter merges, the highest is shown: the true one is no higher. An idle minute reads 0, as in
     * Micrometer's own percentiles, since some backends refuse NaN.
     */
    private void percentile(Meter.Id id, String phi, Supplier<@Nullable Double> read) {
        meters.gauge(part(id, ".percentile", id.getBaseUnit()).withTag(Tag.of("phi", phi)), Math::max, () -> {
            Double value = read.get();
            return value == null ? 0 : value;
        });
    }
}
