package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SurgeTest {
    private static final long SECOND = 1_000_000_000;

    private int depth;
    private final Surge surge = new Surge(() -> depth);

    @BeforeEach
    void aHundredCallsEndInACalmSecond() {
        surge.noteCalm(0);
        for (int i = 0; i < 100; i++) {
            surge.countEnded();
        }
        surge.noteCalm(SECOND);
    }

    @Test
    void callsThatPileUpAtTheUsualRateAreNoSurge() {
        depth = 1000;

        assertThat(surge.isUnderWay(11 * SECOND)).isFalse();
    }

    @Test
    void arrivalsThatHaveMultipliedAreOneUntilTheCalmIsForgotten() {
        depth = 1000;
        assertThat(surge.isUnderWay(2 * SECOND)).isTrue();

        surge.forget();
        assertThat(surge.isUnderWay(2 * SECOND)).isFalse();
    }
}
