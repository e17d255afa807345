package io.github.rpcresources.metrics;

/** A distribution of whole numbers. Safe and cheap to write from any number of threads. Not for implementing. */
public interface Histogram {
    /** Records one value. It never throws: a negative value counts as 0, and one over 2^53 as 2^53. */
    void record(long value);

    /** Returns the distribution of the last minute. Percentiles are exact up to 64, and within 2% above that. */
    Distribution lastMinute();
}
