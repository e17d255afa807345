/** Counters and histograms that many threads can write without contending. Readers do the adding up. */
@NullMarked
package io.github.rpcresources.metrics;

import org.jspecify.annotations.NullMarked;
