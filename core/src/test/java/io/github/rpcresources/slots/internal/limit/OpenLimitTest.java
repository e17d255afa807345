package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OpenLimitTest {
    private static final long MILLI = 1_000_000;

    private final OpenLimit limit = new OpenLimit(2, 0);

    @Test
    void itDoublesEachTimeThatItFillsAndHalvesAgainWhileUnused() {
        int first = limit.slots();

        limit.widen(limit.slots());
        limit.widen(limit.slots());
        assertThat(limit.slots()).isEqualTo(4 * first);

        limit.narrow();
        assertThat(limit.slots()).isEqualTo(2 * first);
        limit.narrow();
        limit.narrow();
        assertThat(limit.slots()).isEqualTo(first);
    }

    @Test
    void aSuddenFloodDoesNotBecomeTheUsualNumberButLastingUseDoes() {
        limit.observe(1000, 10_000 * MILLI);
        assertThat(limit.usual()).isZero();

        limit.observe(1000, 10_020 * MILLI);
        assertThat(limit.usual()).isLessThan(50);

        limit.observe(1000, 11_000 * MILLI);
        assertThat(limit.slots()).isGreaterThan(1000);
    }

    @Test
    void wideningWithoutEndDoesNotOverflow() {
        for (int i = 0; i < 100; i++) {
            limit.widen(limit.slots());
        }

        assertThat(limit.slots()).isGreaterThan(1_000_000);
    }
}
