package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

class MetadataTest {
    private final List<String> keys =
            keysOf("rpc-resources", RpcResourcesProperties.class).toList();

    /** An IDE finds the keys inside a map's entries from the type of the map. */
    @Test
    void everyPropertyHasMetadataWithADescription() throws IOException {
        DocumentContext metadata =
                JsonPath.parse(new File("target/classes/META-INF/spring-configuration-metadata.json"));

        assertThat(metadata.<List<String>>read("$.properties[?(@.description && @.name =~ /rpc-.*/)].name"))
                .containsExactlyInAnyOrderElementsOf(keys.stream()
                        .map(key -> key.replaceFirst("\\.\\*.*", ""))
                        .distinct()
                        .toList());
    }

    @Test
    void manualListsExactlyTheProperties() throws IOException {
        Stream<String> listed = Pattern.compile("(?m)^\\| `([a-z.*-]+)` \\|")
                .matcher(Files.readString(Path.of("../docs/properties.md")))
                .results()
                .map(row -> "rpc-resources." + row.group(1));

        assertThat(listed).containsExactlyInAnyOrderElementsOf(keys);
    }

    private static Stream<String> keysOf(String key, Class<?> type) {
        if (!type.isRecord()) {
            return Stream.of(key);
        }
        return Stream.of(type.getRecordComponents()).flatMap(component -> {
            String name = key + "." + DataObjectPropertyName.toDashedForm(component.getName());
            return component.getGenericType() instanceof ParameterizedType map
                    ? keysOf(name + ".*", (Class<?>) map.getActualTypeArguments()[1])
                    : keysOf(name, component.getType());
        });
    }
}
