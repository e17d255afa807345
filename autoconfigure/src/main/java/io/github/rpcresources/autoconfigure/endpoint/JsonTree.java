package io.github.rpcresources.autoconfigure.endpoint;

import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Turns snapshot records into plain maps and lists, leaving out what is unknown. No naming strategy or inclusion rule
 * of any JSON library then has anything to work on, and JMX clients need none of our classes.
 */
final class JsonTree {
    private static final ClassValue<List<RecordComponent>> COMPONENTS = new ClassValue<>() {
        @Override
        protected List<RecordComponent> computeValue(Class<?> type) {
            return List.of(type.getRecordComponents());
        }
    };

    private JsonTree() {}

    static Map<String, Object> of(Record record) {

        Map<String, Object> fields = new LinkedHashMap<>();
        for (RecordComponent component : COMPONENTS.get(record.getClass())) {
            putIfKnown(fields, component.getName(), ReflectionUtils.invokeMethod(component.getAccessor(), record));
        }
        return fields;
    }

    static Map<String, Object> of(Map<?, ?> entries) {
        Map<String, Object> fields = new LinkedHashMap<>();
        entries.forEach((key, item) -> putIfKnown(fields, plain(key).toString(), item));
        return fields;
    }

    private static void putIfKnown(Map<String, Object> fields, String name, @Nullable Object value) {
        if (value != null && !(value instanceof Double number && !Double.isFinite(number))) {
            fields.put(name, plain(value));
        }
    }

    static Object plain(Object value) {
        if (value instanceof Record record) {
            return of(record);
        }
        if (value instanceof Collection<?> items) {
            return items.stream().map(JsonTree::plain).toList();
        }
        if (value instanceof Map<?, ?> entries) {
            return of(entries);
        }
        if (value instanceof Instant time) {
            return time.toString();
        }
        if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
        return value;
    }
}
