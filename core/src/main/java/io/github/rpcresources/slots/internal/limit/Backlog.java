package io.github.rpcresources.slots.internal.limit;

import org.jspecify.annotations.Nullable;

/**
 * Sees a bottleneck without a {@link Trial}: slowed calls pile up fast and take ever longer, while no more of them end.
 * That serves where calls cannot wait for as long as a trial takes. Guarded by the {@link AdaptiveLimit}.
 */
final class Backlog {
    /** Both the calls that run and their slowdown must have been multiplied by this. */
    private static final double GROWTH = 2;

    /** The pile must gain this many calls for each that ends. Behind a downstream that gradually slows, it gains fewer. */
    private static final double PACE = 0.25;

    private @Nullable WindowSummary first;
    private long sinceNanos;

    /** Takes a summary of slowed calls, and returns whether the summaries so far prove a bottleneck. */
    boolean isProvenBy(WindowSummary summary, long now) {
        double ended = (double) summary.calls() * (double) (now - sinceNanos) / (double) summary.spanNanos();
        if (first == null || summary.running() - first.running() < PACE * ended) {
            first = summary;
            sinceNanos = now;
        }
        double growth = (double) summary.running() / first.running();
        // With no bottleneck, throughput would have grown as much.
        boolean flat = summary.useful() <= Math.sqrt(growth) * first.useful();
        return growth >= GROWTH && flat && summary.slowdown() >= GROWTH * first.slowdown();
    }

    void forget() {
        first = null;
    }
}
