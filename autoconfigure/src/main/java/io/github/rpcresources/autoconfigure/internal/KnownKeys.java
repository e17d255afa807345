package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.Names;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The keys that binding asked for. Any other key under our prefix would be silently ignored, so it is reported. */
final class KnownKeys {
    private static final Log log = LogFactory.getLog("io.github.rpcresources.autoconfigure");
    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of(RpcResourcesProperties.PREFIX);
    private static final Pattern OUR_VARIABLE = Pattern.compile("RPC_?RESOURCES_.*");

    private final Set<ConfigurationPropertyName> known = new LinkedHashSet<>();

    void add(ConfigurationPropertyName name) {
        known.add(name);
    }

    Set<ConfigurationPropertyName> all() {
        return known;
    }

    void check(Iterable<ConfigurationPropertySource> sources) {
        for (ConfigurationPropertySource source : sources) {
            if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
                warnOfUnknown(variables);
            } else if (source instanceof IterableConfigurationPropertySource keys) {
                keys.stream()
                        .filter(name -> ROOT.isAncestorOf(name) && !known.contains(name))
                        .findFirst()
                        .ifPresent(name -> {
                            throw unknown(name, keys.getConfigurationProperty(name));
                        });
            }
        }
    }

    private InvalidConfigurationPropertyValueException unknown(
            ConfigurationPropertyName name, @Nullable ConfigurationProperty property) {
        ConfigurationPropertyName section = name.getParent();
        while (!section.equals(ROOT) && keysUnder(section).isEmpty()) {
            section = section.getParent();
        }
        return new InvalidConfigurationPropertyValueException(
                name.toString(),
                property == null ? "" : property.getValue(),
                "There is no such property. The keys under " + section + " are: " + keysUnder(section));
    }

    private String keysUnder(ConfigurationPropertyName section) {
        return known.stream()
                .filter(section::isParentOf)
                .map(name -> name.getLastElement(Form.DASHED))
                .collect(Collectors.joining(", "));
    }

    /** Only a warning, since a platform may set variables that begin with an app's name. Values may be secrets. */
    private void warnOfUnknown(SystemEnvironmentPropertySource variables) {
        Set<String> readable = known.stream()
                .flatMap(name -> Stream.of(variable(name, Form.UNIFORM), variable(name, Form.ORIGINAL)))
                .collect(Collectors.toSet());
        for (String variable : variables.getPropertyNames()) {
            String spelling = asVariable(variable);
            if (OUR_VARIABLE.matcher(spelling).matches()
                    && !readable.contains(spelling)
                    && Variables.propertyOf(variable).isEmpty()) {
                log.warn(
                        "The environment variable " + Names.clean(variable)
                                + " sets no rpc-resources property and is ignored."
                                + " Write a property's name with _ for each dot and dash, as in RPC_RESOURCES_SLOTS_QUEUE_CAPACITY");
            }
        }
    }

    private static String variable(ConfigurationPropertyName name, Form form) {
        return asVariable(IntStream.range(0, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, form))
                .collect(Collectors.joining("_")));
    }

    private static String asVariable(String name) {
        return name.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }
}
