package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.json.JsonWriter;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * Writes what an IDE needs to complete and explain the properties. Boot's format cannot name the keys inside a map's
 * entries. An IDE finds those in the map's type, so there is a record for each kind of entry as well.
 */
final class IdeMetadata {
    static final String ENTRY_TYPES = "io.github.rpcresources.autoconfigure.internal.EntryTypes";

    private static final String JSON = """
            {
              "properties": [
                %s
              ],
              "hints": [
                {
                  "name": "rpc-resources.slots.limit",
                  "values": [
                    {"value": "unlimited", "description": "Only measure."},
                    {"value": "adaptive", "description": "Find a limit from the calls' CPU and waiting times."}
                  ],
                  "providers": [{"name": "any"}]
                }
              ]
            }
            """;

    private static final String JAVA = """
            package io.github.rpcresources.autoconfigure.internal;

            %s
            /** The keys inside entries, for an IDE to complete. It is made from the keys: docs/contributing.md says how. */
            public final class EntryTypes {
                private EntryTypes() {}
            %s}
            """;

    private IdeMetadata() {}

    static String json() {
        return JSON.formatted(Settings.SECTIONS.stream()
                .flatMap(section -> section.hasEntries()
                        ? Stream.of(propertyOf(section))
                        : section.keys().stream().map(IdeMetadata::propertyOf))
                .map(JsonWriter.standard()::writeToString)
                .collect(Collectors.joining(",\n    ")));
    }

    private static Map<String, Object> propertyOf(Section entries) {
        return property(
                entries.name(),
                "java.util.Map<java.lang.String," + ENTRY_TYPES + "$" + recordName(entries) + ">",
                entries.describeEntries() + ".");
    }

    private static Map<String, Object> propertyOf(Key<?> key) {
        Class<?> type = typeOf(key);
        Map<String, Object> property =
                property(key.name(), type.getName() + (type == List.class ? "<java.lang.String>" : ""), describe(key));
        String byDefault = key.defaultText();
        if (StringUtils.hasLength(byDefault)) {
            property.put(
                    "defaultValue",
                    type == Boolean.class || type == Integer.class ? key.type().parse(byDefault) : byDefault);
        }
        return property;
    }

    private static Map<String, Object> property(String name, String type, String description) {
        Map<String, Object> property = new LinkedHashMap<>();
        property.put("name", Settings.PREFIX + "." + name);
        property.put("type", type);
        property.put("description", description);
        return property;
    }

    static String entryTypes() {
        List<Section> sections =
                Settings.SECTIONS.stream().filter(Section::hasEntries).toList();
        String imports = sections.stream()
                .flatMap(section -> section.keys().stream())
                .map(key -> typeOf(key).getName())
                .filter(name -> !name.startsWith("java.lang."))
                .distinct()
                .sorted()
                .map(name -> "import " + name + ";\n")
                .collect(Collectors.joining());
        return JAVA.formatted(
                imports, sections.stream().map(IdeMetadata::recordOf).collect(Collectors.joining()));
    }

    private static String recordOf(Section section) {
        String parameters = section.keys().stream()
                .map(key -> "     * @param " + fieldName(key) + " " + describe(key) + "\n")
                .collect(Collectors.joining());
        String fields = section.keys().stream()
                .map(key -> typeOf(key).getSimpleName() + " " + fieldName(key))
                .collect(Collectors.joining(", "));
        return "\n    /**\n     * One entry under {@code %s}.\n     *\n%s     */\n    public record %s(%s) {}\n"
                .formatted(section.name(), parameters, recordName(section), fields);
    }

    /** Turns {@code executor.groups} into {@code Group}. */
    private static String recordName(Section section) {
        return StringUtils.capitalize(section.name().replaceAll("^.*\\.|s$", ""));
    }

    private static String fieldName(Key<?> key) {
        return Pattern.compile("-(.)")
                .matcher(key.shortName())
                .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    }

    /** Returns a type that an IDE knows how to write, or else text. */
    private static Class<?> typeOf(Key<?> key) {
        Class<?> type = key.type().javaType();
        if (type == Long.class) {
            return DataSize.class;
        }
        return key.type().equals(ValueType.SHARE) ? String.class : type;
    }

    private static String describe(Key<?> key) {
        String unset = switch (key.whenUnset()) {
            case "unset" -> "";
            case "required" -> " Required.";
            default -> " If unset: " + key.whenUnset() + ".";
        };
        return (ReferenceTables.meaning(key) + "." + unset)
                .replaceAll("\\[([^]]*)]\\([^)]*\\)", "$1")
                .replace('`', '"');
    }
}
