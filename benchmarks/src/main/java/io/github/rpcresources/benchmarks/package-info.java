/** The benchmark suites' entry point. */
@NullMarked
package io.github.rpcresources.benchmarks;

import org.jspecify.annotations.NullMarked;
