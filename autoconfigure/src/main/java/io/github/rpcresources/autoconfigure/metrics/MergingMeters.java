package io.github.rpcresources.autoconfigure.metrics;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.autoconfigure.compat.MeterFilters;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.noop.NoopMeter;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Registers counters and gauges, and merges those to which a filter gives the same id, as by dropping a tag. Micrometer
 * would keep only the first, and show one method's figure as that of a whole service.
 */
final class MergingMeters {
    private final MeterRegistry registry;

    /** By the ids that they are shown under. Micrometer holds these weakly, so they live as long as this object does. */
    private final Map<Set<Meter.Id>, Merged> meters = new HashMap<>();

    MergingMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    void counter(Meter.Id id, DoubleSupplier total) {
        add(
                id,
                Double::sum,
                total,
                merged -> FunctionCounter.builder(id.getName(), merged, Merged::value)
                        .tags(id.getTags())
                        .baseUnit(id.getBaseUnit())
                        .description(id.getDescription())
                        .register(registry));
    }

    /** Returns what takes this value out again, and the gauge with it if it has no other. */
    @CanIgnoreReturnValue
    Runnable gauge(Meter.Id id, DoubleBinaryOperator merge, DoubleSupplier value) {
        return add(
                id,
                merge,
                value,
                merged -> Gauge.builder(id.getName(), merged, Merged::value)
                        .tags(id.getTags())
                        .baseUnit(id.getBaseUnit())
                        .description(id.getDescription())
                        .register(registry));
    }

    /** A meter that is known is not registered again, for Micrometer would warn that the value is ignored. */
    @CanIgnoreReturnValue
    private synchronized Runnable add(
            Meter.Id id, DoubleBinaryOperator merge, DoubleSupplier part, Function<Merged, Meter> register) {
        Set<Meter.Id> shownAs = FilteredIds.inMembers(registry, MeterFilters.map(registry, id));
        if (!meters.containsKey(shownAs)) {
            Merged merged = new Merged(merge, part);
            Meter registered = register.apply(merged);
            if (registered instanceof NoopMeter) {
                return () -> {};
            }
            merged.registeredAs = registered.getId();
            shownAs = FilteredIds.inMembers(registry, registered.getId());
            if (meters.putIfAbsent(shownAs, merged) == null) {
                return removal(shownAs, part);
            }
        }
        requireNonNull(meters.get(shownAs)).parts.add(part);
        return removal(shownAs, part);
    }

    private Runnable removal(Set<Meter.Id> shownAs, DoubleSupplier part) {
        return () -> remove(shownAs, part);
    }

    private synchronized void remove(Set<Meter.Id> shownAs, DoubleSupplier part) {
        Merged merged = requireNonNull(meters.get(shownAs));
        if (merged.parts.size() == 1) {
            registry.remove(requireNonNull(merged.registeredAs));
            meters.remove(shownAs);
        } else {
            merged.parts.remove(part);
        }
    }

    /** One meter's value. A part that is NaN has none, and is left out. */
    private static final class Merged {
        final DoubleBinaryOperator merge;
        final Queue<DoubleSupplier> parts = new ConcurrentLinkedQueue<>();
        Meter.@Nullable Id registeredAs;

        Merged(DoubleBinaryOperator merge, DoubleSupplier first) {
            this.merge = merge;
            parts.add(first);
        }

        double value() {
            double value = Double.NaN;
            for (DoubleSupplier part : parts) {
                double next = part.getAsDouble();
                if (!Double.isNaN(next)) {
                    value = Double.isNaN(value) ? next : merge.applyAsDouble(value, next);
                }
            }
            return value;
        }
    }
}
