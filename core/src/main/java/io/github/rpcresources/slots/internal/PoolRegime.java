package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.internal.limit.Limit;
import org.jspecify.annotations.Nullable;

/** A pool's settings and the limit that they give. Swapped whole, so that one read sees a matching pair. */
record PoolRegime(PoolSettings settings, Limit limit) {
    int slots() {
        return limit.current();
    }

    @Nullable
    Integer slotsIfLimited() {
        return settings.limited() ? slots() : null;
    }
}
