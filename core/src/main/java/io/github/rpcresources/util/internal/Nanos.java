package io.github.rpcresources.util.internal;

/** Times are counted in nanoseconds, and shown in seconds. */
public final class Nanos {
    private Nanos() {}

    public static double toSeconds(long nanos) {
        return nanos / 1e9;
    }
}
