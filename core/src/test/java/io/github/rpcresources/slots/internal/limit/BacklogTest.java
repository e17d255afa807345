package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacklogTest {
    private static final long SECOND = 1_000_000_000;

    private static WindowSummary summary(int running, double useful) {
        return new WindowSummary(SECOND, 100, running, running, useful, 0, 0, 0, SECOND);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # The pile grows fast, and no more calls end.
            200, 10, 1, true
            # More calls end, so there is capacity to spare.
            200, 40, 1, false
            # The pile has grown too little.
            80, 10, 1, false
            # It has grown as slowly as behind a downstream that gradually slows.
            200, 10, 60, false
            """)
    void onlyAFastGrowingPileAtFlatThroughputProvesABottleneck(
            int running, double useful, long seconds, boolean proven) {
        var backlog = new Backlog();
        assertThat(backlog.isProvenBy(summary(50, 10), 0)).isFalse();

        assertThat(backlog.isProvenBy(summary(running, useful), seconds * SECOND))
                .isEqualTo(proven);
    }
}
