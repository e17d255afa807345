package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.spi.Exporter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;

/** Shows meters in one registry. Micrometer holds their values weakly, so they live as long as this object does. */
final class MicrometerExporter implements Exporter {

    private final MergingMeters values;
    private final HistogramExport histograms;

    MicrometerExporter(MeterRegistry registry, HistogramExport histograms) {
        this.values = new MergingMeters(registry);
        this.histograms = histograms;
    }

    @Override
    public void counter(Id id, DoubleSupplier total) {
        values.counter(meterId(id, Meter.Type.COUNTER), total);
    }

    @Override
    public Runnable gauge(Id id, DoubleSupplier value, DoubleBinaryOperator merge) {
        return values.gauge(meterId(id, Meter.Type.GAUGE), merge, value);
    }

    @Override
    public void histogram(Id id, Histogram recorded) {
        histograms.export(meterId(id, Meter.Type.DISTRIBUTION_SUMMARY), recorded);
    }

    private static Meter.Id meterId(Id id, Meter.Type type) {
        Tags tags = Tags.of(id.tags().entrySet().stream()
                .map(tag -> Tag.of(tag.getKey(), tag.getValue()))
                .toList());
        return new Meter.Id(id.name(), tags, id.unit(), id.description(), type);
    }
}
