package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.github.rpcresources.autoconfigure.PropertyKeys;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RpcResourcesPropertiesMetadataTest {
    /** An IDE finds the keys inside a map's entries from the type of the map. */
    @Test
    void everyPropertyHasMetadataWithADescription() throws IOException {
        assertThat(metadata().<List<String>>read("$.properties[?(@.description && @.name =~ /rpc-.*/)].name"))
                .containsExactlyInAnyOrderElementsOf(PropertyKeys.ALL.stream()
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

        assertThat(listed).containsExactlyInAnyOrderElementsOf(PropertyKeys.ALL);
    }

    @Test
    void manualGivesTheDefaultsOfTheMetadata() throws IOException {
        List<Map<String, Object>> withDefaults = metadata().read("$.properties[?(@.name =~ /rpc-.*/)]");
        String manual = Files.readString(Path.of("../docs/properties.md"));

        assertThat(withDefaults)
                .filteredOn(property -> property.containsKey("defaultValue"))
                .hasSizeGreaterThan(15)
                .allSatisfy(property -> assertThat(manual)
                        .contains("| `%s` | `%s` |"
                                .formatted(
                                        property.get("name").toString().replace("rpc-resources.", ""),
                                        property.get("defaultValue"))));
    }

    private static DocumentContext metadata() throws IOException {
        return JsonPath.parse(new File("target/classes/META-INF/spring-configuration-metadata.json"));
    }
}
