package io.github.rpcresources.autoconfigure.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.noop.NoopMeter;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;

/**
 * Registers counters and gauges, and merges those to which a filter gives the same id, as by dropping a tag. Micrometer
 * would keep only the first, and show one method's figure as that of a whole service.
 */
final class MergingMeters {
    private final MeterRegistry registry;

    /** By filtered id. Micrometer holds these weakly, so they live as long as this object does. */
    private final Map<Meter.Id, Merged> meters = new HashMap<>();

    MergingMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    synchronized void counter(Meter.Id id, DoubleSupplier total) {
        Merged merged = new Merged(Double::sum, total);
        keep(
                FunctionCounter.builder(id.getName(), merged, Merged::value)
                        .tags(id.getTags())
                        .baseUnit(id.getBaseUnit())
                        .description(id.getDescription())
                        .register(registry),
                merged);
    }

    synchronized void gauge(Meter.Id id, DoubleBinaryOperator merge, DoubleSupplier value) {
        Merged merged = new Merged(merge, value);
        keep(
                Gauge.builder(id.getName(), merged, Merged::value)
                        .tags(id.getTags())
                        .baseUnit(id.getBaseUnit())
                        .description(id.getDescription())
                        .register(registry),
                merged);
    }

    private void keep(Meter registered, Merged merged) {
        Merged first = registered instanceof NoopMeter ? null : meters.putIfAbsent(registered.getId(), merged);
        if (first != null) {
            first.others.add(merged.own);
        }
    }

    /** One meter's value. A part that is NaN has none, and is left out. */
    private static final class Merged {
        final DoubleBinaryOperator merge;
        final DoubleSupplier own;
        final Queue<DoubleSupplier> others = new ConcurrentLinkedQueue<>();

        Merged(DoubleBinaryOperator merge, DoubleSupplier own) {
            this.merge = merge;
            this.own = own;
        }

        double value() {
            double value = own.getAsDouble();
            for (DoubleSupplier other : others) {
                double next = other.getAsDouble();
                if (!Double.isNaN(next)) {
                    value = Double.isNaN(value) ? next : merge.applyAsDouble(value, next);
                }
            }
            return value;
        }
    }
}
