package io.github.rpcresources.batching.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import org.junit.jupiter.api.Test;

class StreamStatsTest {
    @Test
    void aFirstRequestIsGivenAsTheReasonUntilThereIsAnother() {
        var stats = new StreamStats("a.B/C", "client", new SlidingWindows(() -> 0));

        stats.countUnbatched(FallbackReason.FIRST_REQUEST);
        assertThat(stats.snapshot().reason()).contains("first request");

        stats.countUnbatched(FallbackReason.LARGE);
        stats.countUnbatched(FallbackReason.FIRST_REQUEST);
        assertThat(stats.snapshot().reason()).contains("max-bytes");
    }
}
