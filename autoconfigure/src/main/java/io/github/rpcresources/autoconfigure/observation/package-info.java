/**
 * Takes the cost of each streamed message out of Micrometer's gRPC observations.
 *
 * <p>Micrometer's interceptors still start, describe and stop every observation. Ours stand on both sides of them, and
 * lead only the messages of streams past them, to a {@code MessageObserver} that has the same effect for less.
 */
@NullMarked
package io.github.rpcresources.autoconfigure.observation;

import org.jspecify.annotations.NullMarked;
