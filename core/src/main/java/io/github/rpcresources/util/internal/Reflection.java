package io.github.rpcresources.util.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reflection in two steps: finding a member may fail, and using one that was found does not. */
public final class Reflection {
    private Reflection() {}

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
        try {
            return requireNonNull(field.get(owner), field.getName());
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
