package io.github.rpcresources.autoconfigure.internal;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Finds the property that an environment variable means, with an underscore or nothing for each dash.
 *
 * <p>Boot takes every underscore for a dot when it lists variables. So it can look up {@code RPC_RESOURCES_SLOTS_LIMIT},
 * but never comes across a label that only {@code RPC_RESOURCES_METHODS_X_MATCH} brings in.
 */
final class Variables {
    private static final Pattern OURS = Pattern.compile("rpc_?resources_([a-z0-9]+(?:_[a-z0-9]+){0,20})");

    private Variables() {}

    /** Returns the sources, with each set of variables followed by the properties that it means. */
    static List<ConfigurationPropertySource> spelledOut(Iterable<ConfigurationPropertySource> sources) {
        List<ConfigurationPropertySource> all = new ArrayList<>();
        for (ConfigurationPropertySource source : sources) {
            all.add(source);
            if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
                Map<ConfigurationPropertyName, String> texts = new LinkedHashMap<>();
                variables
                        .getSource()
                        .forEach((variable, value) -> propertyOf(variable)
                                .ifPresent(name -> texts.put(name, String.valueOf(variables.getProperty(variable)))));
                all.add(new TextSource(texts));
            }
        }
        return all;
    }

    static Optional<ConfigurationPropertyName> propertyOf(String variable) {
        Matcher ours = OURS.matcher(variable.toLowerCase(Locale.ROOT));
        return ours.matches()
                ? keyIn(
                                ResolvableType.forClass(RpcResourcesProperties.class),
                                List.of(ours.group(1).split("_", -1)))
                        .map(key -> PropertiesReader.nameOf(key.substring(1)))
                : Optional.empty();
    }

    /** Returns the rest of the key, with a dot before each part. A label gets as few words as leave a key after it. */
    private static Optional<String> keyIn(ResolvableType type, List<String> words) {
        Class<?> raw = type.toClass();
        if (!PropertyConverters.isSection(raw)) {
            return words.isEmpty() ? Optional.of("") : Optional.empty();
        }
        for (int taken = 1; taken <= words.size(); taken++) {
            List<String> head = words.subList(0, taken);
            List<String> rest = words.subList(taken, words.size());
            Optional<String> key = raw.isRecord()
                    ? keyInComponent(raw, String.join("", head), rest)
                    : keyIn(type.getGeneric(1), rest).map(tail -> "." + String.join("-", head) + tail);
            if (key.isPresent()) {
                return key;
            }
        }
        return Optional.empty();
    }

    private static Optional<String> keyInComponent(Class<?> record, String name, List<String> rest) {
        for (RecordComponent component : record.getRecordComponents()) {
            if (component.getName().equalsIgnoreCase(name)) {
                return keyIn(ResolvableType.forType(component.getGenericType()), rest)
                        .map(tail -> "." + DataObjectPropertyName.toDashedForm(component.getName()) + tail);
            }
        }
        return Optional.empty();
    }
}
