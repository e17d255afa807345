package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrialTest {
    private static final long MILLI = 1_000_000;
    private static final long START = Long.MAX_VALUE - MILLI;
    private static final long LONG_AFTER = START + 60_000 * MILLI;

    /** Cuts 90 slots, whose calls take three times as long as expected, to 30. */
    private final Trial trial = new Trial(summary(90, 3), 90, 30, false, START);

    private static WindowSummary summary(int slots, double slowdown) {
        return new WindowSummary(100 * MILLI, 100, slots, slots, slots / slowdown, 0.01, 0, 0, 30 * MILLI);
    }

    private void drainAndMeasure() {
        trial.noteRunning(30, START);
        trial.beginMeasuring(summary(90, 3));
    }

    @Test
    void measuringBeginsWithTheFirstCallThatStartedAfterTheSurplusHadDrained() {
        trial.noteRunning(60, START);
        assertThat(trial.beginsWith(30 * MILLI, START + 100 * MILLI)).isFalse();

        trial.noteRunning(30, START + 100 * MILLI);
        assertThat(trial.beginsWith(30 * MILLI, START + 129 * MILLI)).isFalse();
        assertThat(trial.beginsWith(30 * MILLI, START + 130 * MILLI)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"1.0, FASTER, FASTER", "3.0, NO_FASTER, NO_FASTER", "2.2, PENDING, NO_FASTER"})
    void onlyAClearResultEndsItEarlyAndAnUnclearOneProvesNoBottleneck(
            double slowdown, Trial.Verdict atOnce, Trial.Verdict inTheEnd) {
        drainAndMeasure();

        assertThat(trial.judge(summary(30, slowdown), START)).isEqualTo(atOnce);
        assertThat(trial.judge(summary(30, slowdown), LONG_AFTER)).isEqualTo(inTheEnd);
    }

    @Test
    void aBottleneckThatIsPresumedHasTheBenefitOfTheDoubt() {
        drainAndMeasure();

        trial.presume();

        assertThat(trial.judge(summary(30, 2.2), LONG_AFTER)).isEqualTo(Trial.Verdict.FASTER);
    }

    @Test
    void aCutThatNeverTookHoldProvesNothing() {
        trial.noteRunning(90, START);

        assertThat(trial.judge(summary(90, 3), START)).isEqualTo(Trial.Verdict.PENDING);
        assertThat(trial.judge(summary(90, 3), LONG_AFTER)).isEqualTo(Trial.Verdict.UNKNOWN);
    }

    @Test
    void itEndsAtOnceWhenCallsThatCouldNotWaitHaveTakenTheSlotsBack() {
        drainAndMeasure();

        trial.noteRunning(90, START);

        assertThat(trial.isGivingWay()).isTrue();
        assertThat(trial.judge(summary(90, 3), START)).isEqualTo(Trial.Verdict.UNKNOWN);
    }
}
