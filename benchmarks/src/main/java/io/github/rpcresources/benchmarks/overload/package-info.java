/** What becomes of critical calls under a flood. */
@NullMarked
package io.github.rpcresources.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
