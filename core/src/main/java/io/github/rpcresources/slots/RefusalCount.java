package io.github.rpcresources.slots;

import org.jspecify.annotations.Nullable;

/**
 * The last minute's refusals that had one cause.
 *
 * @param key the property under {@code rpc-resources} whose limit or cap refused them, such as {@code methods.search.limit}. It is null
 *     if no property did, as in a shutdown or in a pool of the app's own
 */
public record RefusalCount(RefusalReason reason, @Nullable String key, long count) {}
