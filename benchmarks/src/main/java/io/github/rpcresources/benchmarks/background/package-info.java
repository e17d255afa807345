/** How well the executor holds its limits, and keeps out of the way of RPCs. */
@NullMarked
package io.github.rpcresources.benchmarks.background;

import org.jspecify.annotations.NullMarked;
