package io.github.rpcresources.advice;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Something that an operator should know.
 *
 * @param subject the method, pool, group, thread or setting concerned
 * @param finding what was seen, with its figures
 * @param suggestion what to change
 * @param settings the properties that would do it, by their keys under {@code rpc-resources}; empty if it takes more than that
 */
public record Advice(String subject, String finding, String suggestion, Map<String, String> settings) {

    /** Copies the map, and keeps its order. */
    public Advice {
        settings = Collections.unmodifiableMap(new LinkedHashMap<>(settings));
    }
}
