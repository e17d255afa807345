package io.github.rpcresources.metrics.internal;

import io.github.rpcresources.spi.Exporter;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a part of core tells one {@link Exporter} of its meters. A meter is only a name and a way to read something that is
 * counted anyway, so it is declared by the class that counts, in a method called {@code declareMeters}. That method runs
 * once for each exporter. A part with rows that appear later watches their registry, and declares each row's meters then.
 *
 * <p>Names get our prefix here, and values their base unit. An instance has one set of tags, which never changes.
 */
public final class Meters {

    public static final String BYTES = "bytes";
    public static final String CORES = "cores";

    private static final String PREFIX = "rpc.resources.";

    private final Exporter exporter;
    private final ConditionalMeters conditionals;
    private final Map<String, String> tags;

    public Meters(Exporter exporter) {
        this(exporter, new ConditionalMeters(), Map.of());
    }

    private Meters(Exporter exporter, ConditionalMeters conditionals, Map<String, String> tags) {
        this.exporter = exporter;
        this.conditionals = conditionals;
        this.tags = tags;
    }

    /** Returns a way to declare meters that have one tag more. */
    public Meters tagged(String key, String value) {
        Map<String, String> more = new HashMap<>(tags);
        more.put(key, value);
        return new Meters(exporter, conditionals, Map.copyOf(more));
    }

    /** Splits a full method name as OpenTelemetry does. The row {@code other} has that word in both tags. */
    public Meters ofMethod(String fullName) {
        int slash = fullName.lastIndexOf('/');
        return tagged("rpc.service", slash < 0 ? fullName : fullName.substring(0, slash))
                .tagged("rpc.method", fullName.substring(slash + 1));
    }

    /** Splits a route's name as OpenTelemetry does. A shared row has its one word in both tags. */
    public Meters ofRoute(String name) {
        int space = name.indexOf(' ');
        return tagged("http.request.method", space < 0 ? name : name.substring(0, space))
                .tagged("http.route", name.substring(space + 1));
    }

    public void count(String name, String description, LongSupplier total) {
        exporter.counter(id(name, null, description), () -> (double) total.getAsLong());
    }

    public void bytes(String name, String description, LongSupplier total) {
        exporter.counter(id(name, BYTES, description), () -> (double) total.getAsLong());
    }

    public void seconds(String name, String description, LongSupplier totalNanos) {
        exporter.counter(id(name, "seconds", description), () -> totalNanos.getAsLong() / 1e9);
    }

    public void gauge(String name, String description, DoubleSupplier value) {
        gauge(name, null, description, value);
    }

    public void gauge(String name, @Nullable String unit, String description, DoubleSupplier value) {
        exporter.gauge(id(name, unit, description), value, Double::sum);
    }

    /** A gauge that makes no sense added up. Of those that an exporter merges, the highest is shown. */
    public void share(String name, String description, DoubleSupplier value) {
        exporter.gauge(id(name, null, description), value, Math::max);
    }

    /** A gauge of a setting that is null while it does not apply. The gauge then goes, since some backends refuse NaN. */
    public void optionalGauge(
            String name, @Nullable String unit, String description, Supplier<@Nullable Number> value) {
        DoubleSupplier orNaN = () -> {
            Number now = value.get();
            return now == null ? Double.NaN : now.doubleValue();
        };
        conditionals.whenever(
                () -> value.get() != null, () -> exporter.gauge(id(name, unit, description), orNaN, Double::sum));
    }

    public void histogram(String name, String description, BucketLayout layout, StripedHistogram recorded) {
        exporter.histogram(id(name, layout.baseUnit(), description), layout.viewOf(recorded));
    }

    /** Puts off declaring one meter until the settings first call for it. It then stays. */
    public void once(BooleanSupplier applies, Runnable declare) {
        conditionals.once(applies, declare);
    }

    /** Adds and removes the meters that depend on settings, whatever their tags. It never throws. */
    public void settingsChanged() {
        conditionals.update();
    }

    private Exporter.Id id(String name, @Nullable String unit, String description) {
        return new Exporter.Id(PREFIX + name, tags, unit, description);
    }
}
