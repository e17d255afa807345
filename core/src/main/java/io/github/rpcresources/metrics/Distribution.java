package io.github.rpcresources.metrics;

import org.jspecify.annotations.Nullable;

/** A summary of recorded values. When {@code count} is 0 the other figures are unknown, and null. */
public record Distribution(
        long count,
        @Nullable Double mean,
        @Nullable Double p50,
        @Nullable Double p90,
        @Nullable Double p99,
        @Nullable Double max) {

    /** The distribution of no values. */
    public static final Distribution EMPTY = new Distribution(0, null, null, null, null, null);
}
