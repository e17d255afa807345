package io.github.rpcresources.compat.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reflection in two steps: finding a member may fail, and using one that was found does not. */
public final class Reflection {
    private static final ClassValue<Map<String, UnaryOperator<Object>>> READERS = new ClassValue<>() {
        @Override
        protected Map<String, UnaryOperator<Object>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private Reflection() {}

    /**
     * Follows a path of fields and of getters, the latter written with their brackets, in one step.
     *
     * @throws RuntimeException if a member is missing or null
     */
    public static Object read(Object start, String... path) {
        Object value = start;
        for (String member : path) {
            Class<?> type = value.getClass();
            value = READERS.get(type)
                    .computeIfAbsent(member, name -> reader(type, name))
                    .apply(value);
        }
        return value;
    }

    private static UnaryOperator<Object> reader(Class<?> type, String member) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : fieldsOf(owner)) {
                if (field.getName().equals(member) && field.trySetAccessible()) {
                    return value -> get(field, value);
                }
            }
            for (Method getter : methodsOf(owner)) {
                if (member.equals(getter.getName() + "()")
                        && getter.getParameterCount() == 0
                        && getter.trySetAccessible()) {
                    return value -> requireNonNull(invoke(getter, value), member);
                }
            }
        }
        throw new IllegalStateException(type.getName() + " has no " + member);
    }

    /** Returns a class and those above it. */
    public static Stream<Class<?>> hierarchyOf(Class<?> type) {
        return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
    }

    /** Returns the fields that a class declares, or none if the type of one is missing from the class path. */
    public static List<Field> fieldsOf(Class<?> owner) {
        try {
            return List.of(owner.getDeclaredFields());
        } catch (LinkageError typeIsMissing) {
            return List.of();
        }
    }

    /** A getter that this misses is still found where a superclass declares it. */
    private static List<Method> methodsOf(Class<?> owner) {
        try {
            return List.of(owner.getDeclaredMethods());
        } catch (LinkageError typeIsMissing) {
            return List.of();
        }
    }

    public static Field field(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getName().equals(name) && field.getType() == type) {
                field.setAccessible(true);
                return field;
            }
        }
        throw new NoSuchFieldException(type.getSimpleName() + " " + owner.getSimpleName() + "." + name);
    }

    public static Method method(Class<?> owner, String name, Class<?>... parameters) throws NoSuchMethodException {
        Method method = owner.getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method;
    }

    /** Fails if an interface that we implement has gained a method. */
    public static void requireOnly(Class<?> contract, String... knownMethods) throws NoSuchMethodException {
        for (Method method : contract.getMethods()) {
            if (!List.of(knownMethods).contains(method.getName())) {
                throw new NoSuchMethodException("an implementation of " + method);
            }
        }
    }

    public static Object get(Field field, Object owner) {
        return requireNonNull(getOrNull(field, owner), field.getName());
    }

    public static @Nullable Object getOrNull(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void set(Field field, Object owner, Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @CanIgnoreReturnValue
    public static @Nullable Object invoke(Method method, Object owner, Object... arguments) {
        try {
            return method.invoke(owner, arguments);
        } catch (IllegalAccessException | InvocationTargetException e) {
            throw new IllegalStateException(e);
        }
    }
}
