/** How fast small unary calls are served, by executor. */
@NullMarked
package io.github.rpcresources.benchmarks.unary;

import org.jspecify.annotations.NullMarked;
