package io.github.rpcresources.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.endpoint.RpcResourcesEndpoint;
import io.github.rpcresources.autoconfigure.metrics.OneOfEverything;
import io.github.rpcresources.autoconfigure.metrics.RpcResourcesMetrics;
import io.github.rpcresources.spi.settings.Settings;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Users' settings, scripts and dashboards name these things, so the lists are exact, and .ci/check-api judges what leaves them. Covers {@code OperationMeters}. */
class ReleasedNamesTest {
    private static final Set<String> TAGS_WITH_FIXED_VALUES =
            Set.of("kind", "owner", "outcome", "reason", "side", "phi");

    private final RpcResources resources = OneOfEverything.newResources();

    @BeforeEach
    void makeOneOfEverything() throws IOException {
        OneOfEverything.addTo(resources);
    }

    @AfterEach
    void close() {
        resources.close();
    }

    @Test
    void propertyKeys() throws IOException {
        assertListed("properties.txt", Settings.KEYS.stream().map(key -> "rpc-resources." + key.name()));
    }

    /** The records give the fields that are left out while unknown, and a live answer gives the keys of maps. */
    @Test
    void jsonPaths() throws IOException {
        assertListed(
                "json-paths.txt",
                Stream.concat(
                        pathsOfType("$", ResourcesSnapshot.class),
                        pathsOfValue("$", new RpcResourcesEndpoint(resources).all())));
    }

    @Test
    void metersAndTheirTags() throws IOException {
        List<MeterRegistry> registries =
                List.of(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT), new SimpleMeterRegistry());
        registries.forEach(new RpcResourcesMetrics(resources)::bindTo);

        assertListed(
                "meters.txt",
                registries.stream()
                        .flatMap(registry -> registry.getMeters().stream())
                        .filter(meter -> !OneOfEverything.OF_SOME_SYSTEMS.contains(
                                meter.getId().getName()))
                        .map(meter -> describe(meter.getId())));
    }

    private static void assertListed(String file, Stream<String> names) throws IOException {
        Set<String> present = names.collect(Collectors.toCollection(TreeSet::new));
        List<String> listed = Files.readAllLines(Path.of("src/test/resources/released", file));

        assertThat(present).as("A name that goes must leave " + file + " too").containsAll(listed);
        assertThat(listed).as("New names belong in " + file).containsAll(present);
    }

    private static Stream<String> pathsOfType(String path, Type type) {
        if (type instanceof ParameterizedType list && list.getRawType() == List.class) {
            return pathsOfType(path + "[]", list.getActualTypeArguments()[0]);
        }
        if (type instanceof Class<?> record && record.isRecord()) {
            return Stream.of(record.getRecordComponents())
                    .flatMap(field -> pathsOfType(path + "." + field.getName(), field.getGenericType()));
        }
        return Stream.of(path);
    }

    private static Stream<String> pathsOfValue(String path, Object value) {
        if (value instanceof List<?> items) {
            return items.stream().flatMap(item -> pathsOfValue(path + "[]", item));
        }
        if (value instanceof Map<?, ?> fields && !path.endsWith(".time")) { // Which kinds of time a call has is chance.
            return fields.entrySet().stream()
                    .flatMap(field -> pathsOfValue(path + "." + field.getKey(), field.getValue()));
        }
        return Stream.of(path);
    }

    private static String describe(Meter.Id id) {
        String tags = id.getTags().stream()
                .map(tag -> tag.getKey() + (TAGS_WITH_FIXED_VALUES.contains(tag.getKey()) ? "=" + tag.getValue() : ""))
                .collect(Collectors.joining(",", "{", "}"));
        String unit = id.getBaseUnit() == null ? "" : " in " + id.getBaseUnit();
        return id.getName() + tags + " " + id.getType().name().toLowerCase(Locale.ROOT) + unit;
    }
}
