package io.github.rpcresources.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.Exporter;
import io.github.rpcresources.spi.Spi;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;

/** Keeps the meters that it is told of, by keys such as {@code slots.used{pool=grpc}}. It fails on one that comes twice. */
public final class RecordingExporter implements Exporter {

    private final Map<String, Id> ids = new ConcurrentHashMap<>();
    private final Map<String, DoubleSupplier> values = new ConcurrentHashMap<>();
    private final Map<String, DoubleBinaryOperator> merges = new ConcurrentHashMap<>();
    private final Map<String, Histogram> histograms = new ConcurrentHashMap<>();

    public static RecordingExporter of(RpcResources resources) {
        var exporter = new RecordingExporter();
        Spi.of(resources).figures().exportTo(exporter);
        return exporter;
    }

    @Override
    public void counter(Id id, DoubleSupplier total) {
        values.put(add(id), total);
    }

    @Override
    public Runnable gauge(Id id, DoubleSupplier value, DoubleBinaryOperator merge) {
        String key = add(id);
        values.put(key, value);
        merges.put(key, merge);
        return () -> ids.remove(key);
    }

    @Override
    public void histogram(Id id, Histogram recorded) {
        histograms.put(add(id), recorded);
    }

    private String add(Id id) {
        String key = id.name().replace("rpc.resources.", "") + new TreeMap<>(id.tags());
        assertThat(ids.put(key, id)).as("an earlier %s", key).isNull();
        return key;
    }

    public Map<String, Id> ids() {
        return ids;
    }

    public double value(String key) {
        assertThat(ids).containsKey(key);
        return values.get(key).getAsDouble();
    }

    public DoubleBinaryOperator mergeOf(String key) {
        return merges.get(key);
    }

    public Histogram histogramOf(String key) {
        assertThat(ids).containsKey(key);
        return histograms.get(key);
    }

    /** Returns the histograms of one name. */
    public List<Histogram> histogramsNamed(String name) {
        return histograms.keySet().stream()
                .filter(key -> key.startsWith(name + "{"))
                .map(histograms::get)
                .toList();
    }
}
