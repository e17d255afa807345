/** Live changes of settings, and calls that are stopped. */
@NullMarked
package io.github.rpcresources.benchmarks.control;

import org.jspecify.annotations.NullMarked;
