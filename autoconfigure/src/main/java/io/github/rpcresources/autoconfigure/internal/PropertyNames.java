package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.settings.InvalidSettingException;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/**
 * Leads from our keys to Boot's property names and back. Boot's names are equal whatever their case, dashes and underscores,
 * so every comparison is left to them.
 */
public final class PropertyNames {
    static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of(Settings.PREFIX);

    /** The keys that are in no entry, and the sections that have entries, in the order of the manual. */
    private static final List<ConfigurationPropertyName> OUTSIDE_ENTRIES = Settings.SECTIONS.stream()
            .flatMap(section -> section.hasEntries()
                    ? Stream.of(section.name())
                    : section.keys().stream().map(Key::name))
            .map(PropertyNames::nameOf)
            .toList();

    private static final Map<ConfigurationPropertyName, Key<?>> GENERAL_KEYS = Settings.KEYS.stream()
            .filter(key -> !key.section().hasEntries())
            .collect(Collectors.toMap(key -> nameOf(key.name()), key -> key));

    private static final Map<ConfigurationPropertyName, Section> SECTIONS_OF_ENTRIES = Settings.SECTIONS.stream()
            .filter(Section::hasEntries)
            .collect(Collectors.toMap(section -> nameOf(section.name()), section -> section));

    /** One entry of a section, such as {@code rpc-resources.methods.checkout}. Two spellings of its label are equal. */
    record EntryName(Section section, ConfigurationPropertyName name) {
        /** Returns the label as it was spelt, in brackets if it needs them. */
        String label() {
            String spelt = name.getLastElement(Form.ORIGINAL);
            return nameOf(section.nameOf(spelt)).equals(name) ? spelt : "[" + spelt + "]";
        }

        ConfigurationPropertyName nameOfKey(Key<?> key) {
            return name.append(key.shortName());
        }

        /** Returns this entry's values, if the settings have it under any spelling. */
        Optional<Values> in(Settings settings) {
            return settings.entries(section).stream()
                    .filter(values -> values.label() != null
                            && nameOf(section.nameOf(values.label())).equals(name))
                    .findFirst();
        }
    }

    private PropertyNames() {}

    /** Returns the full name of a key below our prefix. */
    public static ConfigurationPropertyName nameOf(String key) {
        return ConfigurationPropertyName.adapt(Settings.PREFIX + "." + key, '.');
    }

    /** The reverse of {@link #nameOf}. */
    public static String keyOf(ConfigurationPropertyName name) {
        return name.subName(1).toString();
    }

    /** Returns the entry that has this name, or that this name is inside. */
    static Optional<EntryName> entryOf(ConfigurationPropertyName name) {
        return SECTIONS_OF_ENTRIES.entrySet().stream()
                .filter(section -> section.getKey().isAncestorOf(name))
                .map(section -> new EntryName(
                        section.getValue(), name.chop(section.getKey().getNumberOfElements() + 1)))
                .findFirst();
    }

    /** Returns the key that has this name. */
    static Optional<Key<?>> declared(ConfigurationPropertyName name) {
        return entryOf(name)
                .flatMap(entry -> entry.section.keys().stream()
                        .filter(key -> entry.nameOfKey(key).equals(name))
                        .findFirst())
                .or(() -> Optional.ofNullable(GENERAL_KEYS.get(name)));
    }

    /** Returns whether the name is one that holds further keys, and no value. */
    static boolean isSection(ConfigurationPropertyName name) {
        return SECTIONS_OF_ENTRIES.containsKey(name) || !keysUnder(name).isEmpty();
    }

    private static List<String> keysUnder(ConfigurationPropertyName section) {
        return entryOf(section)
                .map(entry -> entry.section.keys().stream().map(entry::nameOfKey))
                .orElseGet(OUTSIDE_ENTRIES::stream)
                .filter(section::isAncestorOf)
                .map(name -> name.getElement(section.getNumberOfElements(), Form.DASHED))
                .distinct()
                .toList();
    }

    /** Returns the error for a value under a name that is no key's. */
    static InvalidConfigurationPropertyValueException noKey(ConfigurationPropertyName name, String text) {
        if (isSection(name)) {
            return new InvalidConfigurationPropertyValueException(
                    name.toString(), text, "This is a section: it takes no value, only further keys");
        }
        ConfigurationPropertyName section = name.getParent();
        while (keysUnder(section).isEmpty()) {
            section = section.getParent();
        }
        return new InvalidConfigurationPropertyValueException(
                name.toString(),
                text,
                "There is no such property. The keys under " + section + " are: "
                        + String.join(", ", keysUnder(section)));
    }

    /** Returns core's error as Boot's. */
    static InvalidConfigurationPropertyValueException invalid(InvalidSettingException failure) {
        return new InvalidConfigurationPropertyValueException(
                nameOf(failure.name()).toString(), failure.text(), failure.getMessage());
    }
}
