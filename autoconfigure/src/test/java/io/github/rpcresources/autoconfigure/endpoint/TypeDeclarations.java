package io.github.rpcresources.autoconfigure.endpoint;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Declares in TypeScript what {@link JsonTree} makes of some records, and of all that they hold. */
final class TypeDeclarations {
    private final Set<Class<?>> seen = new HashSet<>();
    private final Map<String, String> declarations = new TreeMap<>();

    private TypeDeclarations() {}

    static String of(List<Class<? extends Record>> records) {
        var all = new TypeDeclarations();
        records.forEach(all::declare);
        return String.join("\n", all.declarations.values());
    }

    /** Returns the type's name. A nested one is in the namespace of the type around it. */
    private String declare(Class<?> type) {
        String name = "Api." + ClassUtils.getShortName(type);
        if (seen.add(type)) {
            String namespace = name.substring(0, name.lastIndexOf('.'));
            String body = type.isEnum() ? union(type) : fields(type);
            if (declarations.put(name, "declare namespace " + namespace + " {\n" + body + "}\n") != null) {
                throw new IllegalArgumentException("Two types are called " + name);
            }
        }
        return name;
    }

    private static String union(Class<?> type) {
        return Stream.of(type.getEnumConstants())
                .map(constant -> "\n    | '" + JsonTree.plain(constant) + "'")
                .collect(joining("", "  type " + type.getSimpleName() + " =", ";\n"));
    }

    private String fields(Class<?> type) {
        return Stream.of(type.getRecordComponents())
                .map(this::field)
                .collect(joining("", "  interface " + type.getSimpleName() + " {\n", "  }\n"));
    }

    private String field(RecordComponent component) {
        AnnotatedType type = component.getAnnotatedType();
        String optional = type.isAnnotationPresent(Nullable.class) ? "?" : "";
        return "    " + component.getName() + optional + ": " + nameOf(type) + ";\n";
    }

    private String nameOf(AnnotatedType type) {
        Class<?> raw = rawClassOf(type);
        if (raw == String.class || raw == Instant.class) {
            return "string";
        }
        if (raw == Boolean.class) {
            return "boolean";
        }
        if (Number.class.isAssignableFrom(raw)) {
            return "number";
        }
        if (raw.isRecord() || raw.isEnum()) {
            return declare(raw);
        }
        if (type instanceof AnnotatedParameterizedType generic) {
            AnnotatedType[] parts = generic.getAnnotatedActualTypeArguments();
            if (Collection.class.isAssignableFrom(raw)) {
                return nameOf(parts[0]) + "[]";
            }
            if (Map.class.isAssignableFrom(raw)) {
                String map = "Record<" + nameOf(parts[0]) + ", " + nameOf(parts[1]) + ">";
                return rawClassOf(parts[0]).isEnum() ? "Partial<" + map + ">" : map;
            }
        }
        throw new IllegalArgumentException("The endpoint has no JSON for " + type);
    }

    private static Class<?> rawClassOf(AnnotatedType type) {
        return ClassUtils.resolvePrimitiveIfNecessary(
                ResolvableType.forType(type.getType()).toClass());
    }
}
