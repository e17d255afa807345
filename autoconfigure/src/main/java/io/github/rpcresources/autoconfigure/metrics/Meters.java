package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.spi.WarnOnce;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Registers meters under our prefix, in base units. The engine's watchers hold it, and so keep its meters alive. */
final class Meters {
    private static final String PREFIX = "rpc.resources.";

    private final MergingMeters values;
    private final HistogramExport histograms;
    private final List<Conditional> conditionals = new ArrayList<>();
    private final WarnOnce registryFailed = new WarnOnce(RpcResourcesMetrics.class);

    Meters(MeterRegistry registry, HistogramExport histograms) {
        this.values = new MergingMeters(registry);
        this.histograms = histograms;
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

    /** Registers a meter whenever the settings call for it. {@code register} returns what to do once they do not. */
    private synchronized void whenever(BooleanSupplier applies, Supplier<Runnable> register) {
        var meter = new Conditional(applies, register);
        conditionals.add(meter);
        meter.update();
    }

    /** Registers a meter when the settings first call for it. It then stays. */
    private void once(BooleanSupplier applies, Runnable register) {
        var registered = new AtomicBoolean();
        whenever(() -> registered.get() || applies.getAsBoolean(), () -> {
            register.run();
            registered.set(true);
            return () -> {};
        });
    }

    synchronized void settingsChanged() {
        for (Conditional meter : List.copyOf(conditionals)) {
            try {
                meter.update();
            } catch (RuntimeException e) {
                registryFailed.warn("A meter for a changed setting could not be registered", e);
            }
        }
    }

    /** A meter that only some settings call for. It is guarded by the lock of its {@link Meters}. */
    private static final class Conditional {
        private final BooleanSupplier applies;
        private final Supplier<Runnable> register;
        private @Nullable Runnable removal;

        Conditional(BooleanSupplier applies, Supplier<Runnable> register) {
            this.applies = applies;
            this.register = register;
        }

        void update() {
            boolean wanted = applies.getAsBoolean();
            if (wanted && removal == null) {
                removal = register.get();
            } else if (!wanted && removal != null) {
                removal.run();
                removal = null;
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

        /** A gauge of a setting that is null while it does not apply. The gauge then goes, since some backends refuse NaN. */
        void optionalGauge(
                String name, @Nullable String unit, String description, Function<T, @Nullable Number> value) {
            whenever(
                    () -> value.apply(object) != null,
                    () -> values.gauge(id(name, unit, description, Meter.Type.GAUGE), Double::sum, () -> {
                        Number now = value.apply(object);
                        return now == null ? Double.NaN : now.doubleValue();
                    }));
        }

        /** A gauge that is left out until the settings first call for it. */
        void gaugeOnce(Predicate<T> applies, String name, String unit, String description, ToDoubleFunction<T> value) {
            once(() -> applies.test(object), () -> gauge(name, unit, description, value));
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
