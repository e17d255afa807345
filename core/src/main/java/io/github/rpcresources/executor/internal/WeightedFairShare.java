package io.github.rpcresources.executor.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Weighted fair sharing that leaves room for a preferred order. It is guarded by the executor's lock.
 *
 * <p>Each participant has a lead: its cost so far over its weight, less that of the contender furthest behind. Every
 * contender within {@link #SLACK_NANOS} of that one is due, and the caller chooses among those as it likes. So the
 * preferred go first, while over time all get their weights. A participant that does not contend saves nothing up.
 *
 * <p>A round is {@link #beginRound}, {@link Participant#contend} for each contender, {@link #rank}, then {@link Participant#isDue}.
 */
final class WeightedFairShare {
    static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_LEAD_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MIN_EXPECTED_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONG_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final List<Participant> all = new ArrayList<>();
    private long round;
    private long dueUpToNanos;
    private boolean anyLead;

    Participant add(int weight) {
        Participant participant = new Participant(weight);
        all.add(participant);
        return participant;
    }

    void beginRound() {
        round++;
    }

    /**
     * Works out who is due. Participants that compete for workers stop contending once they have one. Those that compete for
     * a budget do not, and {@code runningContend} says so.
     */
    void rank(int workers, boolean runningContend) {
        int totalWeight = 0;
        int heaviest = 0;
        for (Participant participant : all) {
            if (participant.contends(runningContend)) {
                totalWeight += participant.weight;
                heaviest = Math.max(heaviest, participant.weight);
            }
        }
        if (totalWeight == 0) {
            return;
        }
        long least = Long.MAX_VALUE;
        long leastExpected = Long.MAX_VALUE;
        for (Participant participant : all) {
            if (participant.contends(runningContend)) {
                participant.expect(
                        participant.weight == heaviest ? workers : (double) workers * participant.weight / totalWeight);
                least = Math.min(least, participant.leadNanos);
                leastExpected = Math.min(leastExpected, participant.expectedLeadNanos);
            }
        }
        dueUpToNanos = leastExpected + SLACK_NANOS;
        reduceLeads(least);
    }

    /** Forgets all leads. What was used while nobody competed was taken from nobody. */
    void forgive() {
        if (anyLead) {
            reduceLeads(MAX_LEAD_NANOS);
            anyLead = false;
        }
    }

    private void reduceLeads(long nanos) {
        for (Participant participant : all) {
            // Idle participants are only read, or their cache lines would change cores with every task.
            if (participant.leadNanos > 0) {
                participant.leadNanos = Math.max(0, participant.leadNanos - nanos);
            }
        }
    }

    /** One party's standing. */
    final class Participant {
        private final int weight;
        private long contendedInRound = -1;
        private long leadNanos;
        private long expectedLeadNanos;
        private long expectedTurnNanos;

        /** The running tasks, as the policy counts them. */
        int running;

        private Participant(int weight) {
            this.weight = weight;
            this.expectedTurnNanos = MIN_EXPECTED_TURN_NANOS / weight;
        }

        void contend() {
            contendedInRound = round;
        }

        private boolean contends(boolean runningContend) {
            return contendedInRound == round || (runningContend && running > 0);
        }

        boolean isDue() {
            return expectedLeadNanos <= dueUpToNanos;
        }

        /**
         * Counts turns that are under way, or a participant that is due would take every worker before it was first charged.
         * Past its fair number of workers, it is assumed that they will be long.
         */
        private void expect(double fairWorkers) {
            long surplus = Math.max(0, running + 1 - (int) Math.ceil(fairWorkers));
            expectedLeadNanos = leadNanos + running * expectedTurnNanos + surplus * LONG_TURN_NANOS / weight;
        }

        void charge(long nanos) {
            leadNanos = Math.min(leadNanos + nanos / weight, MAX_LEAD_NANOS);
            expectedTurnNanos = Math.min(Math.max(nanos, MIN_EXPECTED_TURN_NANOS) / weight, MAX_LEAD_NANOS);
            anyLead = true;
        }
    }
}
