package io.github.rpcresources.executor.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Weighted fair sharing that leaves room for a preferred order. It is guarded by the executor's lock.
 *
 * <p>Each participant has a position: its cost so far over its weight. Every contender within {@link #SLACK_NANOS} of
 * the one furthest behind is due, and the caller chooses among those as it likes. So the preferred go first, while over
 * time all get their weights. No position counts as less than that one's, so a participant that does not contend saves
 * nothing up, and a round need not look at it.
 *
 * <p>A round is {@link #beginRound}, {@link Participant#contend} for each contender, {@link #rank}, then {@link Participant#isDue}.
 */
final class WeightedFairShare {
    static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_LEAD_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MIN_EXPECTED_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONG_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final List<Participant> contenders = new ArrayList<>();
    private long round;

    // Positions are in nanoseconds. They only grow, and as doubles they cannot overflow.
    private double floor;
    private double furthest;
    private double dueUpTo;

    Participant add(int weight) {
        return new Participant(weight);
    }

    void beginRound() {
        round++;
        contenders.clear();
    }

    /** Works out who is due. */
    void rank(int workers) {
        if (contenders.isEmpty()) {
            return;
        }
        int totalWeight = 0;
        int heaviest = 0;
        for (Participant participant : contenders) {
            totalWeight += participant.weight;
            heaviest = Math.max(heaviest, participant.weight);
        }
        double least = Double.POSITIVE_INFINITY;
        double leastExpected = Double.POSITIVE_INFINITY;
        for (Participant participant : contenders) {
            participant.expect(
                    participant.weight == heaviest ? workers : (double) workers * participant.weight / totalWeight);
            least = Math.min(least, participant.position());
            leastExpected = Math.min(leastExpected, participant.expectedPosition);
        }
        dueUpTo = leastExpected + SLACK_NANOS;
        floor = least;
    }

    /** Returns the greatest position at which a participant with no running task is due in this round. */
    double dueUpTo() {
        return dueUpTo;
    }

    /** Forgets all leads. What was used while nobody competed was taken from nobody. */
    void forgive() {
        floor = furthest;
    }

    /** One party's standing. */
    final class Participant {
        private final int weight;
        private long contendedInRound = -1;
        private double position;
        private double expectedPosition;
        private long expectedTurnNanos;

        /** The running tasks, as the policy counts them. */
        int running;

        private Participant(int weight) {
            this.weight = weight;
            this.expectedTurnNanos = MIN_EXPECTED_TURN_NANOS / weight;
        }

        double position() {
            return Math.max(position, floor);
        }

        void contend() {
            if (contendedInRound != round) {
                contenders.add(this);
                contendedInRound = round;
            }
        }

        /** Participants that compete for workers stop contending once they have one. Those that compete for a budget do not. */
        void contendIfRunning() {
            if (running > 0) {
                contend();
            }
        }

        boolean isDue() {
            return expectedPosition <= dueUpTo;
        }

        /**
         * Counts turns that are under way, or a participant that is due would take every worker before it was first charged.
         * Past its fair number of workers, it is assumed that they will be long.
         */
        private void expect(double fairWorkers) {
            long surplus = Math.max(0, running + 1 - (int) Math.ceil(fairWorkers));
            long aheadNanos = running * expectedTurnNanos + surplus * LONG_TURN_NANOS / weight;
            expectedPosition = position() + (double) aheadNanos;
        }

        void charge(long nanos) {
            position = Math.min(position() + (double) nanos / weight, floor + MAX_LEAD_NANOS);
            furthest = Math.max(furthest, position);
            expectedTurnNanos = Math.min(Math.max(nanos, MIN_EXPECTED_TURN_NANOS) / weight, MAX_LEAD_NANOS);
        }
    }
}
