package io.github.rpcresources.autoconfigure.internal;

import java.lang.reflect.Parameter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.core.ResolvableType;

/** Finds a key's default in {@link RpcResourcesProperties}. */
final class PropertyDefaults {
    /** The default of each key that takes a value, by its uniform name, with {@code *} for a label. */
    private static final Map<String, String> BY_SHAPE = new HashMap<>();

    private static final Set<String> SECTIONS_OF_ENTRIES = new HashSet<>();

    static {
        collect("", RpcResourcesProperties.class);
    }

    private PropertyDefaults() {}

    private static void collect(String section, Class<?> type) {
        for (Parameter field : BeanUtils.getResolvableConstructor(type).getParameters()) {
            String shape = section + "." + field.getName().toLowerCase(Locale.ROOT);
            DefaultValue byDefault = field.getAnnotation(DefaultValue.class);
            if (field.getType() == Map.class) {
                SECTIONS_OF_ENTRIES.add(shape);
                collect(
                        shape + ".*",
                        ResolvableType.forType(field.getParameterizedType())
                                .getGeneric(1)
                                .toClass());
            } else if (field.getType().isRecord()) {
                collect(shape, field.getType());
            } else {
                BY_SHAPE.put(shape, byDefault == null ? "" : String.join(",", byDefault.value()));
            }
        }
    }

    /** Returns the default as it would be written, which is empty if there is none, or null for what takes no value. */
    static @Nullable String of(ConfigurationPropertyName name) {
        String shape = "";
        for (int i = 1; i < name.getNumberOfElements(); i++) {
            shape += "." + (SECTIONS_OF_ENTRIES.contains(shape) ? "*" : name.getElement(i, Form.UNIFORM));
        }
        return BY_SHAPE.get(shape);
    }
}
