/** Whether the product says why a call is slow, stays quiet when none is, and what that costs. */
@NullMarked
package io.github.rpcresources.benchmarks.time;

import org.jspecify.annotations.NullMarked;
