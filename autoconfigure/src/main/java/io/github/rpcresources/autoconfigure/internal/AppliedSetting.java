package io.github.rpcresources.autoconfigure.internal;

import org.jspecify.annotations.Nullable;

/**
 * One setting that applies to a method or a route.
 *
 * @param key the property that gives it, less the prefix, or null if no entry does
 * @param source where that was written
 */
public record AppliedSetting(
        String name, String value, @Nullable String key, String source) {
    static final String DEFAULT = "the default";
}
