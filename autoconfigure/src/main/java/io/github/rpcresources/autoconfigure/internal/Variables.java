package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The properties that environment variables mean, with an underscore or nothing for each dash.
 *
 * <p>Boot takes every underscore for a dot when it lists variables. So it can look up {@code RPC_RESOURCES_SLOTS_LIMIT},
 * but never comes across a label that only {@code RPC_RESOURCES_METHODS_X_MATCH} brings in.
 */
final class Variables implements IterableConfigurationPropertySource {
    private static final Log log = LogFactory.getLog("io.github.rpcresources.autoconfigure");

    private static final String PREFIX = "rpc_?resources_";
    private static final Pattern OURS = Pattern.compile(PREFIX + ".*");
    private static final String LABEL = "(?<label>[a-z0-9]+(?:_[a-z0-9]+){0,20})";
    private static final String INDEX = "(?:_(?<index>\\d+)_?)?";

    private final Map<ConfigurationPropertyName, ConfigurationProperty> properties = new LinkedHashMap<>();
    private final List<String> unknown = new ArrayList<>();

    private Variables(SystemEnvironmentPropertySource source) {
        for (String variable : source.getPropertyNames()) {
            String spelling =
                    variable.toLowerCase(Locale.ROOT).replace('.', '_').replace('-', '_');
            if (!OURS.matcher(spelling).matches()) {
                continue;
            }
            ConfigurationPropertyName name = propertyOf(spelling).orElse(null);
            if (name != null) {
                String text = String.valueOf(source.getProperty(variable));
                properties.put(name, new ConfigurationProperty(name, text, PropertySourceOrigin.get(source, variable)));
            } else if (!PropertyNames.isSection(ConfigurationPropertyName.adapt(spelling, '_'))) {
                unknown.add(variable);
            }
        }
    }

    /** Returns the sources, with each set of variables followed by the properties that it means. */
    static List<ConfigurationPropertySource> spelledOut(Iterable<ConfigurationPropertySource> sources) {
        List<ConfigurationPropertySource> all = new ArrayList<>();
        for (ConfigurationPropertySource source : sources) {
            all.add(source);
            if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
                all.add(new Variables(variables));
            }
        }
        return all;
    }

    /** A label gets as few words as leave a key after it. */
    private static Optional<ConfigurationPropertyName> propertyOf(String spelling) {
        return Settings.KEYS.stream()
                .flatMap(key -> nameIn(spelling, key).stream())
                .min(Comparator.comparing(name -> name.lastIndexOf('.')))
                .map(PropertyNames::nameOf);
    }

    private static Optional<String> nameIn(String spelling, Key<?> key) {
        boolean isList = key.type().equals(ValueType.NAMES);
        String words = key.name().replace(".", "_").replace("-", "_?").replace("*", LABEL);
        Matcher form = Pattern.compile(PREFIX + words + (isList ? INDEX : "")).matcher(spelling);
        if (!form.matches()) {
            return Optional.empty();
        }
        String name =
                key.section().hasEntries() ? key.nameIn(form.group("label").replace('_', '-')) : key.name();
        return Optional.of(isList && form.group("index") != null ? name + "[" + form.group("index") + "]" : name);
    }

    /** Only a warning, since a platform may set variables that begin with an app's name. Values may be secrets. */
    void warnOfUnknown() {
        unknown.forEach(variable -> log.warn("The environment variable " + Names.clean(variable)
                + " sets no rpc-resources property and is ignored."
                + " Write a property's name with _ for each dot and dash, as in RPC_RESOURCES_SLOTS_QUEUE_CAPACITY"));
    }

    @Override
    public @Nullable ConfigurationProperty getConfigurationProperty(ConfigurationPropertyName name) {
        return properties.get(name);
    }

    @Override
    public Stream<ConfigurationPropertyName> stream() {
        return properties.keySet().stream();
    }
}
