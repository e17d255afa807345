package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.FakeClocks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrialTest {
    private static final long MILLI = 1_000_000;

    private final long start = new FakeClocks().nanoTime();
    private final long longAfter = start + 60_000 * MILLI;

    /** Cuts 90 slots, whose calls take three times as long as expected, to 30. */
    private final Trial trial = new Trial(summary(90, 3), 90, 30, false, start);

    private static WindowSummary summary(int slots, double slowdown) {
        return new WindowSummary(100 * MILLI, 100, slots, slots, slots / slowdown, 0.01, 0, 0, 30 * MILLI);
    }

    private void drainAndMeasure() {
        trial.noteRunning(30, start);
        trial.beginMeasuring(summary(90, 3));
    }

    @Test
    void measuringBeginsWithTheFirstCallThatStartedAfterTheSurplusHadDrained() {
        trial.noteRunning(60, start);
        assertThat(trial.beginsWith(30 * MILLI, start + 100 * MILLI)).isFalse();

        trial.noteRunning(30, start + 100 * MILLI);
        assertThat(trial.beginsWith(30 * MILLI, start + 129 * MILLI)).isFalse();
        assertThat(trial.beginsWith(30 * MILLI, start + 130 * MILLI)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"1.0, FASTER, FASTER", "3.0, NO_FASTER, NO_FASTER", "2.2, PENDING, NO_FASTER"})
    void onlyAClearResultEndsItEarlyAndAnUnclearOneProvesNoBottleneck(
            double slowdown, Trial.Verdict atOnce, Trial.Verdict inTheEnd) {
        drainAndMeasure();

        assertThat(trial.judge(summary(30, slowdown), start)).isEqualTo(atOnce);
        assertThat(trial.judge(summary(30, slowdown), longAfter)).isEqualTo(inTheEnd);
    }

    @Test
    void aBottleneckThatIsPresumedHasTheBenefitOfTheDoubt() {
        drainAndMeasure();

        trial.presume();

        assertThat(trial.judge(summary(30, 2.2), longAfter)).isEqualTo(Trial.Verdict.FASTER);
    }

    @Test
    void aCutThatNeverTookHoldProvesNothing() {
        trial.noteRunning(90, start);

        assertThat(trial.judge(summary(90, 3), start)).isEqualTo(Trial.Verdict.PENDING);
        assertThat(trial.judge(summary(90, 3), longAfter)).isEqualTo(Trial.Verdict.UNKNOWN);
    }

    @Test
    void itEndsAtOnceWhenCallsThatCouldNotWaitHaveTakenTheSlotsBack() {
        drainAndMeasure();

        trial.noteRunning(90, start);

        assertThat(trial.isGivingWay()).isTrue();
        assertThat(trial.judge(summary(90, 3), start)).isEqualTo(Trial.Verdict.UNKNOWN);
    }
}
