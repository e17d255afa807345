package io.github.rpcresources.compat.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reflection in two steps: finding a member may fail, and using one that was found does not. */
final class Reflection {
    private Reflection() {}

    @CanIgnoreReturnValue
    static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(name, false, Reflection.class.getClassLoader());
    }

    /** Returns a class and those above it. */
    static Stream<Class<?>> hierarchyOf(Class<?> type) {
        return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
    }

    /** Returns the fields that a class declares, or none if the type of one is missing from the class path. */
    static List<Field> fieldsOf(Class<?> owner) {
        try {
            return List.of(owner.getDeclaredFields());
        } catch (LinkageError typeIsMissing) {
            return List.of();
        }
    }

    static Field field(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getName().equals(name) && field.getType() == type) {
                field.setAccessible(true);
                return field;
            }
        }
        throw new NoSuchFieldException(type.getSimpleName() + " " + owner.getSimpleName() + "." + name);
    }

    static Method method(Class<?> owner, String name, Class<?>... parameters) throws NoSuchMethodException {
        Method method = owner.getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method;
    }

    /** Fails if an interface that we implement has gained a method. */
    static void requireOnly(Class<?> contract, String... knownMethods) throws NoSuchMethodException {
        for (Method method : contract.getMethods()) {
            if (!List.of(knownMethods).contains(method.getName())) {
                throw new NoSuchMethodException("an implementation of " + method);
            }
        }
    }

    static Object get(Field field, Object owner) {
        return requireNonNull(getOrNull(field, owner), field.getName());
    }

    static @Nullable Object getOrNull(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    static void set(Field field, Object owner, Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @CanIgnoreReturnValue
    static @Nullable Object invoke(Method method, Object owner, Object... arguments) {
        try {
            return method.invoke(owner, arguments);
        } catch (IllegalAccessException | InvocationTargetException e) {
            throw new IllegalStateException(e);
        }
    }
}
