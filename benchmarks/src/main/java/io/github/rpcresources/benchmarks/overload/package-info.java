/** What becomes of critical calls and quiet callers under a flood, and of healthy traffic under a limiter. */
@NullMarked
package io.github.rpcresources.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
