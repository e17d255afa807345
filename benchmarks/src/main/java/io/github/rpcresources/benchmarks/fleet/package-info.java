/** Three Spring servers, each in its own process, behind stock clients. */
@NullMarked
package io.github.rpcresources.benchmarks.fleet;

import org.jspecify.annotations.NullMarked;
