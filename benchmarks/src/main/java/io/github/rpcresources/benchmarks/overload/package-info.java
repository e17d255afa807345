/** What becomes of critical calls under a flood, and of healthy traffic under a limiter. */
@NullMarked
package io.github.rpcresources.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
