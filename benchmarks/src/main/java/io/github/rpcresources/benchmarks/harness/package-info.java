/** What the suites share: child processes, loopback servers, medians and JMH. */
@NullMarked
package io.github.rpcresources.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
