package io.github.rpcresources.autoconfigure.compat;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.stream.Stream;

/** Lists what a class of the app's declares, public or not. It uses no member and knows no name, so it has nothing to probe. */
public final class DeclaredMembers {
    private DeclaredMembers() {}

    public static Stream<Class<?>> fieldTypes(Class<?> type) {
        return Stream.of(type.getDeclaredFields()).map(Field::getType);
    }

    /** Returns the names of the methods that may override another. */
    public static Stream<String> overridingMethodNames(Class<?> type) {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> !method.isSynthetic() && !Modifier.isPrivate(method.getModifiers()))
                .map(Method::getName);
    }
}
