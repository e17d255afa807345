package io.github.rpcresources.metrics;

/**
 * One step of a cumulative histogram.
 *
 * @param le the bucket's inclusive upper edge
 * @param count how many values since startup were at most {@code le}
 */
public record Bucket(long le, long count) {}
