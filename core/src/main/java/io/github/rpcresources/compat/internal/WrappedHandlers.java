package io.github.rpcresources.compat.internal;

import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Reads the fields in which any handler keeps the rest of a chain. It goes by their types and knows no name, so it has
 * nothing to probe.
 */
public final class WrappedHandlers {
    private static final List<Class<?>> PART_TYPES = List.of(
            ServerCallHandler.class,
            ServerInterceptor.class,
            ServerMethodDefinition.class,
            ServerServiceDefinition.class);

    private static final ClassValue<List<Field>> PARTS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> handler) {
            List<Field> fields = Reflection.hierarchyOf(handler)
                    .flatMap(type -> Reflection.fieldsOf(type).stream())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .toList();
            return fields.stream().anyMatch(field -> mayHideHandlers(field.getType()))
                    ? List.of()
                    : fields.stream()
                            .filter(field ->
                                    PART_TYPES.stream().anyMatch(part -> part.isAssignableFrom(field.getType()))
                                            && field.trySetAccessible())
                            .toList();
        }
    };

    private WrappedHandlers() {}

    /** Returns the handlers, interceptors, methods and services that a handler holds. None if others may be out of sight. */
    public static List<Object> partsOf(ServerCallHandler<?, ?> wrapper) {
        List<Field> fields = PARTS.get(wrapper.getClass());
        return fields.isEmpty()
                ? List.of()
                : fields.stream()
                        .map(field -> Reflection.getOrNull(field, wrapper))
                        .filter(Objects::nonNull)
                        .toList();
    }

    private static boolean mayHideHandlers(Class<?> type) {
        return Map.class.isAssignableFrom(type)
                || Iterable.class.isAssignableFrom(type)
                || Object[].class.isAssignableFrom(type)
                || type.getPackageName().equals(Function.class.getPackageName());
    }
}
