/** What measuring costs, and how right it is. */
@NullMarked
package io.github.rpcresources.benchmarks.measuring;

import org.jspecify.annotations.NullMarked;
