package io.github.rpcresources.advice;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Something that an operator should know.
 *
 * @param subject the method, pool, group, thread or setting concerned
 * @param finding what was seen, with its figures
 * @param suggestion what to change
 * @param settings the properties that would do it, by their keys under {@code rpc-resources}; empty if it takes more than that
 * @param alsoAbout other subjects whose findings have the same cure, and so are part of this one
 */
public record Advice(
        String subject,
        String finding,
        String suggestion,
        Map<String, String> settings,
        Level level,
        List<String> alsoAbout) {
    /** From worst to least. */
    public enum Level {
        /** Calls or tasks are failing, stuck or being refused. */
        URGENT,
        /** Something is slow, wasteful, near a limit or not set up as was meant. */
        WARNING,
        /** An operator has done this on purpose. It has no part in the verdict. */
        NOTICE
    }

    /** Copies the collections, and keeps their order. */
    public Advice {
        settings = Collections.unmodifiableMap(new LinkedHashMap<>(settings));
        alsoAbout = List.copyOf(alsoAbout);
    }

    /** Creates a warning about one subject. */
    public Advice(String subject, String finding, String suggestion, Map<String, String> settings) {
        this(subject, finding, suggestion, settings, Level.WARNING, List.of());
    }

    /** Returns the same advice at another level. */
    public Advice at(Level other) {
        return new Advice(subject, finding, suggestion, settings, other, alsoAbout);
    }
}
