package io.github.rpcresources.metrics;

/** A total that only grows. Safe and cheap to write from any number of threads. Not for implementing. */
public interface Counter {
    /** Adds one. */
    void increment();

    /** Adds to the total. A negative amount is ignored. */
    void add(long amount);

    /** Returns the total since startup. */
    long total();
}
