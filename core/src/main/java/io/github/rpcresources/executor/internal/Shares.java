package io.github.rpcresources.executor.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Weighted fair sharing that leaves room for a preferred order.
 *
 * <p>Each share has a lead: its cost so far over its weight, less that of the contender furthest behind. Every
 * contender within {@link #SLACK_NANOS} of that one is due, and the caller chooses among those as it likes. So the
 * preferred go first, while over time all get their weights. A share that does not contend saves nothing up.
 *
 * <p>A round is {@link #beginRound}, {@link Share#contend} for each contender, {@link #rank}, then {@link Share#isDue}.
 */
final class Shares {
    static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_LEAD_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MIN_EXPECTED_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final List<Share> all = new ArrayList<>();
    private long round;
    private long dueUpToNanos;
    private boolean anyLead;

    Share add(int weight) {
        Share share = new Share(weight);
        all.add(share);
        return share;
    }

    void beginRound() {
        round++;
    }

    void rank() {
        long least = Long.MAX_VALUE;
        long leastExpected = Long.MAX_VALUE;
        for (Share share : all) {
            if (share.contendedInRound == round) {
                least = Math.min(least, share.leadNanos);
                leastExpected = Math.min(leastExpected, share.expectedLeadNanos());
            }
        }
        if (least != Long.MAX_VALUE) {
            dueUpToNanos = leastExpected - least + SLACK_NANOS;
            reduceLeads(least);
        }
    }

    /** Forgets all leads. What was used while nobody waited was taken from nobody. */
    void forgive() {
        if (anyLead) {
            reduceLeads(MAX_LEAD_NANOS);
            anyLead = false;
        }
    }

    private void reduceLeads(long nanos) {
        for (Share share : all) {
            share.leadNanos = Math.max(0, share.leadNanos - nanos);
        }
    }

    /** One party's standing. */
    final class Share {
        private final int weight;
        private long contendedInRound = -1;
        private long leadNanos;
        private long expectedTurnNanos;
        private int running;

        private Share(int weight) {
            this.weight = weight;
            this.expectedTurnNanos = MIN_EXPECTED_TURN_NANOS / weight;
        }

        void contend() {
            contendedInRound = round;
        }

        boolean isDue() {
            return expectedLeadNanos() <= dueUpToNanos;
        }

        /** Counts turns under way, or a share that is due would take every worker before its first bill came. */
        private long expectedLeadNanos() {
            return leadNanos + running * expectedTurnNanos;
        }

        void addRunning(int change) {
            running += change;
        }

        void charge(long nanos) {
            leadNanos = Math.min(leadNanos + nanos / weight, MAX_LEAD_NANOS);
            expectedTurnNanos = Math.min(Math.max(nanos, MIN_EXPECTED_TURN_NANOS) / weight, MAX_LEAD_NANOS);
            anyLead = true;
        }
    }
}
