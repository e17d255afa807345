package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.util.internal.WarnOnce;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Registers meters under our prefix, in base units. The engine's watchers hold it, and so keep its meters alive. */
final class Meters {
    private static final String PREFIX = "rpc.resources.";

    private final MergingMeters values;
    private final HistogramExport histograms;
    private final List<Deferred> deferred = new ArrayList<>();
    private final WarnOnce registryFailed = new WarnOnce(RpcResourcesMetrics.class);

    private record Deferred(BooleanSupplier applies, Runnable register) {}

    Meters(MeterRegistry registry) {
        this.values = new MergingMeters(registry);
        this.histograms = HistogramExport.to(registry);
    }

    /** Splits a full method name as OpenTelemetry does. The row {@code other} has that word in both tags. */
    static Tags methodTags(String fullName) {
        int slash = fullName.lastIndexOf('/');
        return Tags.of(
                "rpc.service",
                slash < 0 ? fullName : fullName.substring(0, slash),
                "rpc.method",
                fullName.substring(slash + 1));
    }

    /**
     * Registers meters that only some settings call for: now, or once the settings do. They then stay, so a gauge must
     * read NaN while it has no value.
     */
    private synchronized void once(BooleanSupplier applies, Runnable register) {
        if (applies.getAsBoolean()) {
            register.run();
        } else {
            deferred.add(new Deferred(applies, register));
        }
    }

    synchronized void settingsChanged() {
        for (Deferred meters : List.copyOf(deferred)) {
            if (meters.applies.getAsBoolean()) {
                deferred.remove(meters);
                try {
                    meters.register.run();
                } catch (RuntimeException e) {
                    registryFailed.warn("A meter for a changed setting could not be registered", e);
                }
            }
        }
    }

    /** Starts on the meters of one object. */
    <T> Source<T> of(T object, Tags tags) {
        return new Source<>(object, tags);
    }

    /** Meters that read one object and share its tags. */
    final class Source<T> {
        private final T object;
        private final Tags tags;

        private Source(T object, Tags tags) {
            this.object = object;
            this.tags = tags;
        }

        Source<T> tagged(String key, String value) {
            return new Source<>(object, tags.and(key, value));
        }

        void gauge(String name, String description, ToDoubleFunction<T> value) {
            gauge(name, null, description, value);
        }

        void gauge(String name, @Nullable String unit, String description, ToDoubleFunction<T> value) {
            values.gauge(id(name, unit, description, Meter.Type.GAUGE), Double::sum, () -> value.applyAsDouble(object));
        }

        /** A gauge of a setting that is null while it does not apply. */
        void optionalGauge(
                String name, @Nullable String unit, String description, Function<T, @Nullable Number> value) {
            once(
                    () -> value.apply(object) != null,
                    () -> gauge(name, unit, description, from -> {
                        Number now = value.apply(from);
                        return now == null ? Double.NaN : now.doubleValue();
                    }));
        }

        /** A counter that is left out until the settings first call for it. */
        void countOnce(Predicate<T> applies, String name, String description, ToDoubleFunction<T> total) {
            once(() -> applies.test(object), () -> count(name, description, total));
        }

        /** A gauge that makes no sense added up. Of those that a filter merges, the highest is shown. */
        void share(String name, String description, ToDoubleFunction<T> value) {
            values.gauge(id(name, null, description, Meter.Type.GAUGE), Math::max, () -> value.applyAsDouble(object));
        }

        void count(String name, String description, ToDoubleFunction<T> total) {
            counter(name, null, description, total);
        }

        void bytes(String name, String description, ToDoubleFunction<T> total) {
            counter(name, BaseUnits.BYTES, description, total);
        }

        void seconds(String name, String description, ToLongFunction<T> totalNanos) {
            counter(name, "seconds", description, from -> Ledger.seconds(totalNanos.applyAsLong(from)));
        }

        private void counter(String name, @Nullable String unit, String description, ToDoubleFunction<T> total) {
            values.counter(id(name, unit, description, Meter.Type.COUNTER), () -> total.applyAsDouble(object));
        }

        void histogram(String name, String description, BucketLayout scale, StripedHistogram recorded) {
            histograms.export(
                    id(name, scale.isTime() ? "seconds" : null, description, Meter.Type.DISTRIBUTION_SUMMARY),
                    scale,
                    recorded);
        }

        private Meter.Id id(String name, @Nullable String unit, String description, Meter.Type type) {
            return new Meter.Id(PREFIX + name, tags, unit, description, type);
        }
    }
}
