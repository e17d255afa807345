package io.github.rpcresources.call.internal;

import org.jspecify.annotations.Nullable;

/** Looks for the route that a request has been given. Any thread may ask. */
@FunctionalInterface
public interface RouteFinder {
    /**
     * Returns null if there is none yet.
     *
     * @param mayAddRow false in the middle of billing, where no meter may be registered
     */
    @Nullable
    Route find(boolean mayAddRow);
}
