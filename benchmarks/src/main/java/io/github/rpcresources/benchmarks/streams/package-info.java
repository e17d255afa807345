/** Streaming throughput and latency, with client and server in separate processes. */
@NullMarked
package io.github.rpcresources.benchmarks.streams;

import org.jspecify.annotations.NullMarked;
