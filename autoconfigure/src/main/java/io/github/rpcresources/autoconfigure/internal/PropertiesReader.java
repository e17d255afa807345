package io.github.rpcresources.autoconfigure.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.convert.ConverterNotFoundException;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * Binds the properties, more strictly than Boot would and with errors that give a right form. It needs no bean, so it
 * can run before any is made.
 */
public final class PropertiesReader {
    /** A group's limits that are numbers, but that take the word as its {@code cpu-limit} does. */
    private static final Set<String> MAY_BE_UNLIMITED = Set.of("memorylimit", "allocationpersecond", "maxconcurrency");

    /** Boot takes a bare number for milliseconds, and a timeout of 30 that was meant as seconds would fail every call. */
    private static final Set<String> NEEDS_A_UNIT = Set.of("timeout", "maxcpu");

    private final Iterable<ConfigurationPropertySource> sources;
    private final PlaceholdersResolver asText;
    private final Binder binder;

    public PropertiesReader(Environment environment) {
        this(
                Variables.spelledOut(ConfigurationPropertySources.get(environment)),
                new PropertySourcesPlaceholdersResolver(environment));
    }

    /** Reads layers of plain text, of which the first wins. A placeholder stays as it is written. */
    PropertiesReader(List<Map<ConfigurationPropertyName, String>> layers) {
        this(layers.stream().<ConfigurationPropertySource>map(TextSource::new).toList(), PlaceholdersResolver.NONE);
    }

    private PropertiesReader(Iterable<ConfigurationPropertySource> sources, PlaceholdersResolver placeholders) {
        this.sources = sources;
        // As text, a YAML number is judged like any other: Boot would cut a limit of 1.5 down to 1.
        this.asText = value -> value instanceof Collection
                ? value
                : String.valueOf(placeholders.resolvePlaceholders(value)).strip();
        this.binder = new Binder(sources, asText, PropertyConverters.CONVERSIONS);
    }

    /** Returns the full name of a key below our prefix. */
    public static ConfigurationPropertyName nameOf(String key) {
        return ConfigurationPropertyName.adapt(RpcResourcesProperties.PREFIX + "." + key, '.');
    }

    /** The reverse of {@link #nameOf}. */
    public static String keyOf(ConfigurationPropertyName name) {
        return name.subName(1).toString();
    }

    /** Returns the executor's properties, with the defaults for all the others, whatever state those are in. */
    public RpcResourcesProperties readExecutor() {
        ConfigurationPropertyName section = nameOf("executor");
        List<ConfigurationPropertySource> narrowed = new ArrayList<>();
        sources.forEach(source -> narrowed.add(source.filter(section::isAncestorOf)));
        return new PropertiesReader(narrowed, asText).read();
    }

    /** Returns the properties, or throws if a value is not of its type. */
    public RpcResourcesProperties read() {
        return bind(new KnownKeys());
    }

    /** Like {@link #read}, and also reports keys that mean nothing. */
    Reading readAndCheckKeys() {
        KnownKeys known = new KnownKeys();
        RpcResourcesProperties properties = bind(known);
        known.check(sources);
        Map<ConfigurationPropertyName, String> written = new LinkedHashMap<>();
        for (ConfigurationPropertyName name : known.all()) {
            // An empty value counts, since it may be all that there is of a task group.
            if (find(name) != null) {
                written.put(name, textOf(name));
            }
        }
        return new Reading(properties, written);
    }

    /** Returns the text of each key below our prefix, whether or not it is a known key or a valid value. */
    public Map<ConfigurationPropertyName, String> everyKey() {
        var prefix = ConfigurationPropertyName.of(RpcResourcesProperties.PREFIX);
        Map<ConfigurationPropertyName, String> texts = new LinkedHashMap<>();
        for (ConfigurationPropertySource source : sources) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.stream().filter(prefix::isAncestorOf).forEach(name -> texts.computeIfAbsent(name, this::textOf));
            }
        }
        return texts;
    }

    /** Returns where a key's value was written, as Boot would report it. */
    Optional<String> originOf(ConfigurationPropertyName name) {
        return Optional.ofNullable(find(name))
                .map(ConfigurationProperty::getOrigin)
                .map(Object::toString);
    }

    /** The properties, and the text that they were bound from. */
    record Reading(RpcResourcesProperties properties, Map<ConfigurationPropertyName, String> written) {}

    /** Reads one switch, whatever state the other properties are in. */
    boolean isOn(String key, boolean byDefault) {
        try {
            return binder.bind(nameOf(key), Bindable.of(Boolean.class)).orElse(byDefault);
        } catch (BindException e) {
            throw invalid(e);
        }
    }

    private RpcResourcesProperties bind(KnownKeys known) {
        try {
            return binder.bindOrCreate(
                    RpcResourcesProperties.PREFIX, Bindable.of(RpcResourcesProperties.class), new Handler(known));
        } catch (BindException e) {
            throw invalid(e);
        }
    }

    /** Returns the error for a key below our prefix, with its value as the user wrote it. */
    InvalidConfigurationPropertyValueException invalid(String key, @Nullable String reason) {
        return new InvalidConfigurationPropertyValueException(nameOf(key).toString(), textOf(nameOf(key)), reason);
    }

    private InvalidConfigurationPropertyValueException invalid(BindException failure) {
        ConfigurationPropertyName name = failure.getName();
        return new InvalidConfigurationPropertyValueException(
                name.toString(),
                textOf(name),
                PropertyConverters.advice(failure.getTarget().getType().toClass()));
    }

    private String textOf(ConfigurationPropertyName name) {
        ConfigurationProperty property = find(name);
        Object text = property == null ? "" : asText.resolvePlaceholders(property.getValue());
        return text instanceof Collection<?> items
                ? StringUtils.collectionToCommaDelimitedString(items)
                : text.toString();
    }

    private @Nullable ConfigurationProperty find(ConfigurationPropertyName name) {
        for (ConfigurationPropertySource source : sources) {
            ConfigurationProperty property = source.getConfigurationProperty(name);
            if (property != null) {
                return property;
            }
        }
        return null;
    }

    /**
     * Notes each key that the binder asks for, refuses a value on a section, and gives an empty section its defaults.
     */
    private final class Handler implements BindHandler {
        private final KnownKeys known;

        Handler(KnownKeys known) {
            this.known = known;
        }

        @Override
        public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
            known.add(name);
            if (context.getDepth() > 0
                    && PropertyConverters.isSection(target.getType().toClass())
                    && !textOf(name).isEmpty()) {
                throw new IllegalArgumentException("A section has a value");
            }
            if (NEEDS_A_UNIT.contains(name.getLastElement(Form.UNIFORM)) && Quantities.lacksUnit(textOf(name))) {
                throw new IllegalArgumentException("A time has no unit");
            }
            return target;
        }

        @Override
        public @Nullable Object onFailure(
                ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
                throws Exception {
            Class<?> type = target.getType().toClass();
            if (type.isPrimitive() && textOf(name).isEmpty()) {
                return null; // So that it gets its default, as other types do.
            }
            if (MAY_BE_UNLIMITED.contains(name.getLastElement(Form.UNIFORM))
                    && textOf(name).equalsIgnoreCase("unlimited")) {
                return type == DataSize.class ? DataSize.ofBytes(Long.MAX_VALUE) : (Object) Integer.MAX_VALUE;
            }
            if (!(error instanceof ConverterNotFoundException && PropertyConverters.isSection(type))) {
                throw error;
            }
            return type.isRecord()
                    ? new Binder(List.of(), null, PropertyConverters.CONVERSIONS).bindOrCreate(name, target, null)
                    : null;
        }
    }
}
