/**
 * Holds a caller to its {@code cpu-limit} and its {@code calls-per-second}.
 *
 * <p>Each cap is a {@link io.github.rpcresources.caps.internal.CapBalance}, which is kept in time: what the caller uses is converted
 * to how long the cap takes to earn it. So every balance grows by a second each second, whatever its cap, and a fleet's store
 * needs to know no settings.
 *
 * <p>Calls only ever meet the balance in their own process. With a store, that earns just this instance's share, and is set from the
 * fleet's balance several times a second, in the background. While the store does not answer, that correction is all that is missing.
 *
 * <p>Bucket4j's own batching would not do in its place: it still has some calls wait for the store, and fail with it.
 */
@NullMarked
package io.github.rpcresources.caps.internal;

import org.jspecify.annotations.NullMarked;
