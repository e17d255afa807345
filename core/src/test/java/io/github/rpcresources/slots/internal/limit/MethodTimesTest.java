package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MethodTimesTest {
    private static final long MILLI = 1_000_000;

    private final MethodTimes method = new MethodTimes(() -> 0);

    private void add(int calls, long waitMillis, long cpuMillis) {
        for (int i = 0; i < calls; i++) {
            method.add((waitMillis + cpuMillis) * MILLI, cpuMillis * MILLI, Long.MAX_VALUE, 0);
        }
    }

    private void calmWindow(long waitMillis) {
        add(100, waitMillis, 1);
        method.learnFromCalm();
        method.clearWindow();
    }

    @Test
    void longerWaitsAreASlowdownAndCostlierCallsAreNot() {
        calmWindow(10);

        add(20, 10, 100);
        assertThat(method.slowdown()).isEqualTo(1);

        method.clearWindow();
        add(20, 32, 1);
        assertThat(method.slowdown()).isEqualTo(3);
        assertThat(method.isSlowed()).isTrue();
    }

    @Test
    void aLongTailIsNotCongestion() {
        calmWindow(10);

        add(95, 10, 1);
        add(5, 1000, 1);

        assertThat(method.slowdown()).isGreaterThan(MethodTimes.SLOWED);
        assertThat(method.isSlowed()).isFalse();
    }

    @Test
    void aLongPollIsNeverSlowed() {
        calmWindow(2000);

        add(20, 60_000, 1);

        assertThat(method.isSlowed()).isFalse();
        assertThat(method.lags()).isFalse();
    }

    @Test
    void theBaselineDoesNotFollowCallsThatStaySlowed() {
        calmWindow(10);
        for (int i = 0; i < 100; i++) {
            calmWindow(32);
        }

        add(20, 32, 1);

        assertThat(method.slowdown()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"100, false", "200, true"})
    void callsAreAbandonedOnlyIfTheyRunFarPastTheirDeadlines(long runMillis, boolean abandoned) {
        for (int i = 0; i < Trial.MIN_CALLS; i++) {
            method.add(runMillis * MILLI, 0, 100 * MILLI, 0);
        }

        assertThat(method.lateCalls).isEqualTo(Trial.MIN_CALLS);
        assertThat(method.isAbandoned()).isEqualTo(abandoned);
    }
}
