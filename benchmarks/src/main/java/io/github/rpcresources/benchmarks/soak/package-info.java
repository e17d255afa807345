/** Ten minutes of everything at once, to find leaks. */
@NullMarked
package io.github.rpcresources.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
