package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.jayway.jsonpath.JsonPath;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the files that are made from the keys up to date. With {@code -Dregenerate} it writes them anew. */
class GeneratedFilesTest {
    private static final boolean REGENERATE = System.getProperty("regenerate") != null;

    @Test
    void theManualsTablesAreUpToDate() throws IOException {
        Path manual = Path.of("../docs/properties.md");

        check(manual, ReferenceTables.fill(Files.readString(manual)), text -> text);
    }

    @Test
    void theManualListsEachKeyOnce() throws IOException {
        Stream<String> listed = Pattern.compile("(?m)^\\| `([a-z.*-]+)` \\|")
                .matcher(ReferenceTables.fill(Files.readString(Path.of("../docs/properties.md"))))
                .results()
                .map(row -> row.group(1));

        assertThat(listed)
                .containsExactlyElementsOf(Settings.KEYS.stream().map(Key::name).toList());
    }

    @Test
    void theMetadataIsUpToDate() throws IOException {
        check(
                Path.of("src/main/resources/META-INF/additional-spring-configuration-metadata.json"),
                IdeMetadata.json(),
                text -> text);
    }

    @Test
    void theTypesOfEntriesAreUpToDate() throws IOException {
        check(
                Path.of("src/main/java", IdeMetadata.ENTRY_TYPES.replace('.', '/') + ".java"),
                IdeMetadata.entryTypes(),
                formatted -> formatted.replaceAll("\\s", ""));
    }

    /** Boot's processor joins our file to what it finds of the endpoints. */
    @Test
    void theJarsMetadataHasEveryKeyOrItsSection() throws IOException {
        assumeFalse(REGENERATE, "It was built from the old file");
        List<String> described = JsonPath.parse(new File("target/classes/META-INF/spring-configuration-metadata.json"))
                .read("$.properties[?(@.description && @.name =~ /rpc-.*/)].name");

        assertThat(described)
                .containsExactlyInAnyOrderElementsOf(Settings.KEYS.stream()
                        .map(key -> Settings.PREFIX + "." + key.name().replaceFirst("\\.\\*.*", ""))
                        .distinct()
                        .toList());
    }

    private static void check(Path file, String wanted, UnaryOperator<String> whatCounts) throws IOException {
        if (REGENERATE) {
            Files.writeString(file, wanted);
        }
        assertThat(whatCounts.apply(Files.readString(file).replace("\r\n", "\n")))
                .as("%s, which docs/contributing.md says how to write anew", file)
                .isEqualTo(whatCounts.apply(wanted));
    }
}
