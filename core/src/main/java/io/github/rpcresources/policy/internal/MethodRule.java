package io.github.rpcresources.policy.internal;

import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/** A match and the settings that it gives. A null setting is left to a wider match. */
public record MethodRule(
        MethodMatch match,
        @Nullable Priority priority,
        @Nullable Integer limit,
        @Nullable Boolean batching) {

    /** Freezes the options as they now stand. */
    public static MethodRule of(MethodMatch match, MethodConfig options) {
        return new MethodRule(match, options.priority(), options.limit(), options.batching());
    }
}
