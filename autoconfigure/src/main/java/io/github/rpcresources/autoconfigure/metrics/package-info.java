/** Micrometer meters that read the engine's own counters, so that calls pay nothing for them. */
@NullMarked
package io.github.rpcresources.autoconfigure.metrics;

import org.jspecify.annotations.NullMarked;
