/**
 * Shows core's meters in Micrometer. Core declares them, and this package knows only counters, gauges and histograms. They
 * read what core counts anyway, so calls pay nothing for them.
 *
 * <p>Two things need more than registering a meter. Meters that a filter makes alike are added up, where Micrometer would
 * keep only the first. And Micrometer has no meter for a ready-made histogram, so Prometheus gets those from a collector
 * of our own, and other registries get a count, a sum and two percentiles.
 */
@NullMarked
package io.github.rpcresources.autoconfigure.metrics;

import org.jspecify.annotations.NullMarked;
