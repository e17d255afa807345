package io.github.rpcresources.autoconfigure;

import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties;
import java.lang.reflect.ParameterizedType;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/** The full key of every property, with {@code *} for a label. */
public final class PropertyKeys {
    public static final List<String> ALL =
            keysOf("rpc-resources", RpcResourcesProperties.class).toList();

    private PropertyKeys() {}

    private static Stream<String> keysOf(String key, Class<?> type) {
        if (!type.isRecord()) {
            return Stream.of(key);
        }
        return Stream.of(type.getRecordComponents()).flatMap(component -> {
            String name = key + "." + DataObjectPropertyName.toDashedForm(component.getName());
            return component.getGenericType() instanceof ParameterizedType map && map.getRawType() != List.class
                    ? keysOf(name + ".*", (Class<?>) map.getActualTypeArguments()[1])
                    : keysOf(name, component.getType());
        });
    }
}
