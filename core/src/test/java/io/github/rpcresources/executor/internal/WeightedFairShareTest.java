package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.internal.WeightedFairShare.Participant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class WeightedFairShareTest {
    private static final long MILLI = 1_000_000;

    private final WeightedFairShare shares = new WeightedFairShare();

    /** Holds a round for one worker, and returns the first contender that is due. */
    private static Participant firstDue(WeightedFairShare shares, List<Participant> contenders) {
        shares.beginRound();
        contenders.forEach(Participant::contend);
        shares.rank(1);
        return contenders.stream().filter(Participant::isDue).findFirst().orElseThrow();
    }

    @Test
    void thePreferredOneGoesFirstUntilItIsAheadByTheSlack() {
        Participant preferred = shares.add(4);
        Participant other = shares.add(1);

        preferred.charge(4 * WeightedFairShare.SLACK_NANOS);
        assertThat(firstDue(shares, List.of(preferred, other))).isSameAs(preferred);

        preferred.charge(MILLI);
        assertThat(firstDue(shares, List.of(preferred, other))).isSameAs(other);
    }

    @Test
    void oneThatDidNotContendHasSavedNothingUp() {
        Participant busy = shares.add(1);
        Participant idle = shares.add(1);
        for (int turn = 0; turn < 100; turn++) {
            firstDue(shares, List.of(busy)).charge(5 * MILLI);
        }

        assertThat(firstDue(shares, List.of(busy, idle))).isSameAs(busy);
    }

    @Test
    void aTurnThatIsUnderWayCountsBeforeItIsCharged() {
        Participant running = shares.add(1);
        Participant waiting = shares.add(1);

        running.running = 1;

        assertThat(firstDue(shares, List.of(running, waiting))).isSameAs(waiting);
    }

    @Test
    void forgivingEndsEveryLead() {
        Participant ahead = shares.add(1);
        Participant behind = shares.add(1);
        ahead.charge(60_000 * MILLI);

        shares.forgive();

        assertThat(firstDue(shares, List.of(ahead, behind))).isSameAs(ahead);
    }

    @Property(seed = "5", tries = 50)
    void overTimeEachGetsItsWeightWhateverTheOrderOfPreference(@ForAll long seed) {
        var random = new Random(seed);
        var fresh = new WeightedFairShare();
        int[] weights = random.ints(2 + random.nextInt(4), 1, 17).toArray();
        List<Participant> all = Arrays.stream(weights).mapToObj(fresh::add).toList();
        double[] usedPerWeight = new double[weights.length];
        long longestTurn = 20 * MILLI;

        for (int turn = 0; turn < 1000; turn++) {
            int chosen = all.indexOf(firstDue(fresh, all));
            long nanos = 1 + random.nextLong(longestTurn);
            all.get(chosen).charge(nanos);
            usedPerWeight[chosen] += (double) nanos / weights[chosen];
        }

        Arrays.sort(usedPerWeight);
        assertThat(usedPerWeight[weights.length - 1] - usedPerWeight[0])
                .isLessThan((double) (WeightedFairShare.SLACK_NANOS + longestTurn));
    }
}
