/**
 * Implements the counters and histograms. Not API: anything here may change in any release.
 *
 * <p>A histogram's cells belong to no thread. The threads of gRPC's default pool come and go, as do virtual ones, so cells
 * for each thread would grow without bound.
 */
@NullMarked
package io.github.rpcresources.metrics.internal;

import org.jspecify.annotations.NullMarked;
