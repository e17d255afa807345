package io.github.rpcresources.metrics;

/**
 * The app's own counters and histograms, for loops too hot for ordinary meters. Look one up once, and keep it.
 *
 * <p>Names are capped at 256 of each kind. Further names share one called {@code other}. Not for implementing.
 */
public interface Metrics {
    /** Returns the counter of this name, making it at first use. */
    Counter counter(String name);

    /** Returns the histogram of this name, making it at first use. */
    Histogram histogram(String name);
}
