package io.github.rpcresources.autoconfigure.internal;

import static io.github.rpcresources.autoconfigure.internal.PropertyNames.ROOT;
import static io.github.rpcresources.autoconfigure.internal.PropertyNames.nameOf;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.autoconfigure.internal.PropertyNames.EntryName;
import io.github.rpcresources.spi.settings.InvalidSettingException;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.spi.settings.ValueType;
import io.github.rpcresources.spi.settings.Values;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Reads the {@link Settings} from an app's properties. Boot finds the text of each key, in any source and spelling, and the
 * key itself reads and judges that text. So the app's own converters have no say, and a YAML number is judged like any other:
 * Boot would cut a limit of 1.5 down to 1.
 *
 * <p>It needs no bean, so it can run before any is made. A mistake is an {@link InvalidConfigurationPropertyValueException}.
 */
public final class PropertiesReader {
    private static final boolean HAS_PATH_PATTERNS = ClassUtils.isPresent(
            "org.springframework.web.util.pattern.PathPattern", PropertiesReader.class.getClassLoader());

    private final List<ConfigurationPropertySource> sources;
    private final PlaceholdersResolver placeholders;

    public PropertiesReader(Environment environment) {
        this.sources = Variables.spelledOut(ConfigurationPropertySources.get(environment));
        this.placeholders = new PropertySourcesPlaceholdersResolver(environment);
    }

    /** Returns all the settings, or throws for the first that cannot work and for a key that means nothing. */
    public Settings read() {
        return withBootsErrors(() -> {
            Settings.Builder builder = collect(Settings.SECTIONS);
            refuseUnknownKeys();
            return checked(builder);
        });
    }

    /** Builds the settings, and also checks the matches of routes, which core cannot read. */
    static Settings checked(Settings.Builder builder) {
        Settings settings = builder.build();
        if (HAS_PATH_PATTERNS && !settings.routes().all().isEmpty()) {
            var unused = RouteMatch.rulesOf(settings);
        }
        return settings;
    }

    /** Returns the executor's settings, with the defaults for all the others, whatever state those are in. */
    public Settings readExecutor() {
        return withBootsErrors(
                () -> collect(List.of(StarterKeys.EXECUTOR, StarterKeys.GROUPS)).build());
    }

    /** Returns the names of the task groups, whatever state the other properties are in. */
    public List<String> readGroupNames() {
        return withBootsErrors(
                () -> collect(List.of(StarterKeys.GROUPS)).build().groupNames());
    }

    /** Reads one key that has a default and is in no entry, whatever state the other properties are in. */
    public <T> T read(Key<T> key) {
        return withBootsErrors(() -> {
            var values = new Values.Builder();
            write(key, nameOf(key.name()), values);
            return values.build().get(key);
        });
    }

    private static <T> T withBootsErrors(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (InvalidSettingException e) {
            throw PropertyNames.invalid(e);
        }
    }

    /** Returns the text of each key below our prefix, whether or not it is a known key or a valid value. */
    public Map<ConfigurationPropertyName, String> everyKey() {
        Map<ConfigurationPropertyName, String> texts = new LinkedHashMap<>();
        sources.stream().flatMap(PropertiesReader::namesIn).forEach(name -> texts.computeIfAbsent(name, this::textOf));
        return texts;
    }

    /** Returns where a key's value was written, as Boot would report it. */
    Optional<String> originOf(ConfigurationPropertyName name) {
        return find(name).map(ConfigurationProperty::getOrigin).map(Object::toString);
    }

    private Settings.Builder collect(List<Section> sections) {
        Settings.Builder builder = Settings.builder();
        for (Section section : sections) {
            if (!section.name().isEmpty()) {
                refuseAValue(nameOf(section.name()));
            }
            if (!section.hasEntries()) {
                section.keys().forEach(key -> write(key, nameOf(key.name()), builder.general()));
                continue;
            }
            for (EntryName entry : entriesOf(section)) {
                refuseAValue(entry.name());
                Values.Builder values = builder.entry(section, entry.label());
                section.keys().forEach(key -> write(key, entry.nameOfKey(key), values));
            }
        }
        return builder;
    }

    /** A label keeps the spelling of the least overriding source, so that no profile or variable renames a group's bean. */
    private Collection<EntryName> entriesOf(Section section) {
        Map<EntryName, EntryName> lastSpellings = new LinkedHashMap<>();
        sources.stream()
                .flatMap(PropertiesReader::namesIn)
                .flatMap(name -> PropertyNames.entryOf(name).stream())
                .filter(entry -> entry.section().equals(section) && exists(entry))
                .forEach(entry -> lastSpellings.put(entry, entry));
        return lastSpellings.values();
    }

    /** Empty values make no entry. A label that stands alone does, as for a task group, and so does an empty match. */
    private boolean exists(EntryName entry) {
        return find(entry.name()).isPresent()
                || entry.section().keys().stream()
                        .anyMatch(key -> key.isRequired()
                                ? find(entry.nameOfKey(key)).isPresent()
                                : !textOf(entry.nameOfKey(key)).isEmpty());
    }

    private void write(Key<?> key, ConfigurationPropertyName name, Values.Builder values) {
        String text = key.type().equals(ValueType.NAMES) ? listAt(name) : textOf(name);
        if (!text.isEmpty()) {
            values.write(key, text, originOf(name).orElse("the configuration"));
        }
    }

    private String listAt(ConfigurationPropertyName name) {
        try {
            return String.join(
                    ",",
                    new Binder(sources, placeholders)
                            .bind(name, Bindable.listOf(String.class))
                            .orElse(List.of()));
        } catch (BindException e) {
            throw new InvalidConfigurationPropertyValueException(
                    name.toString(), textOf(name), ValueType.NAMES.howToWrite());
        }
    }

    private void refuseAValue(ConfigurationPropertyName section) {
        if (!textOf(section).isEmpty()) {
            throw PropertyNames.noKey(section, textOf(section));
        }
    }

    /** Any other key under our prefix would be silently ignored. */
    private void refuseUnknownKeys() {
        for (ConfigurationPropertySource source : sources) {
            if (source instanceof Variables variables) {
                variables.warnOfUnknown();
            } else if (!(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource)) {
                namesIn(source).filter(name -> !isKnown(name)).findFirst().ifPresent(name -> {
                    // Its value may be a secret that a placeholder stands for.
                    Object asWritten = requireNonNull(source.getConfigurationProperty(name))
                            .getValue();
                    throw PropertyNames.noKey(name, asWritten.toString());
                });
            }
        }
    }

    private static boolean isKnown(ConfigurationPropertyName name) {
        return PropertyNames.declared(name).isPresent() || PropertyNames.isSection(name) || isInAList(name);
    }

    private static boolean isInAList(ConfigurationPropertyName name) {
        return name.isNumericIndex(name.getNumberOfElements() - 1)
                && PropertyNames.declared(name.getParent())
                        .filter(key -> key.type().equals(ValueType.NAMES))
                        .isPresent();
    }

    private static Stream<ConfigurationPropertyName> namesIn(ConfigurationPropertySource source) {
        return source instanceof IterableConfigurationPropertySource names
                ? names.stream().filter(ROOT::isAncestorOf)
                : Stream.empty();
    }

    /** Returns a property's text with its placeholders resolved and no outer spaces. It is empty if there is none. */
    private String textOf(ConfigurationPropertyName name) {
        Object value = find(name).map(ConfigurationProperty::getValue).orElse("");
        String text = value instanceof Collection<?> items
                ? StringUtils.collectionToCommaDelimitedString(items)
                : value.toString();
        return String.valueOf(placeholders.resolvePlaceholders(text)).strip();
    }

    private Optional<ConfigurationProperty> find(ConfigurationPropertyName name) {
        return sources.stream()
                .map(source -> source.getConfigurationProperty(name))
                .filter(Objects::nonNull)
                .findFirst();
    }
}
