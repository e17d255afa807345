package io.github.rpcresources.executor.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RateBudgetTest {
    private static final long MILLI = 1_000_000;

    private long now = Long.MAX_VALUE - 5 * MILLI;
    private final RateBudget halfACore = new RateBudget(0.5, now);

    private void use(RateBudget budget, long nanos) {
        now += nanos;
        budget.charge(nanos, now - nanos, now);
    }

    @Test
    void howeverLongItWasIdleItAllowsOneSmallBurst() {
        now += 3_600_000 * MILLI;

        use(halfACore, 100 * MILLI);

        assertThat(halfACore.debtNanos(now)).isEqualTo(100 * MILLI - RateBudget.BURST_NANOS);
    }

    @Test
    void theDebtOfAnOverrunIsCapped() {
        use(halfACore, 60_000 * MILLI);

        assertThat(halfACore.debtNanos(now)).isEqualTo(RateBudget.MAX_DEBT_NANOS);
    }

    @Test
    void aDebtIsPaidOffAtTheNewRate() {
        use(halfACore, 100 * MILLI);
        long debt = halfACore.debtNanos(now);

        halfACore.setRate(1, now);
        assertThat(halfACore.debtNanos(now)).isEqualTo(debt / 2);

        halfACore.setRate(Double.POSITIVE_INFINITY, now);
        assertThat(halfACore.debtNanos(now)).isZero();
        assertThat(halfACore.limit()).isNull();
    }

    @Test
    void itIsScarceOnlyWhileItIsUsedAsFastAsItIsEarned() {
        assertThat(halfACore.isScarce(now)).isFalse();

        use(halfACore, 25 * MILLI);

        assertThat(halfACore.isScarce(now)).isTrue();
        assertThat(halfACore.isScarce(now + RateBudget.BURST_NANOS)).isFalse();
    }

    @Property(seed = "3", tries = 50)
    void workThatWaitsOutEachDebtGetsTheRateWhateverTheLengthsOfItsTurns(@ForAll long seed) {
        var random = new Random(seed);
        double cores = 0.05 + 0.9 * random.nextDouble();
        var budget = new RateBudget(cores, now);
        long start = now;
        long used = 0;

        for (int turn = 0; turn < 1000; turn++) {
            long nanos = 1 + random.nextLong(50 * MILLI);
            use(budget, nanos);
            used += nanos;
            now += budget.debtNanos(now);
        }

        assertThat((double) used / (double) (now - start)).isCloseTo(cores, withinPercentage(1));
    }
}
