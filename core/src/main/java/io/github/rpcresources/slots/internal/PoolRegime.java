package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.internal.limit.AdaptiveLimit;
import org.jspecify.annotations.Nullable;

/**
 * A pool's settings and the limit that they give.
 *
 * @param adaptive it outlives a change of the settings, and does nothing unless they ask for it
 */
record PoolRegime(PoolSettings settings, AdaptiveLimit adaptive) {
    static final int NO_LIMIT = Integer.MAX_VALUE;

    /** Returns the slots that all calls share. An adaptive limit has no such number, since it is one for each method. */
    int slots() {
        Integer fixed = settings.fixedLimit();
        return fixed != null ? fixed : NO_LIMIT;
    }

    /** Returns the limit as operators see it, or null if there is none. */
    @Nullable
    Integer shownLimit(int inUse) {
        return settings.adaptive() ? Integer.valueOf(adaptive.slots(inUse)) : settings.fixedLimit();
    }
}
