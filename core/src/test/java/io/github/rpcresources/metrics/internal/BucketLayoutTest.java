package io.github.rpcresources.metrics.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.spi.Exporter;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BucketLayoutTest {

    private final StripedHistogram recorded = new SlidingWindows(() -> 0).histogram();

    @Test
    void depthEdgesAreFixed() {
        assertThat(BucketLayout.DEPTH.edges())
                .startsWith(0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64)
                .endsWith(2048, 3072, 4096);
    }

    @Test
    void timesAreShownInSeconds() {
        Exporter.Histogram view = BucketLayout.METHOD_WAIT.viewOf(recorded);
        LongStream.of(0, 2_000_000, 2_000_000, 5_000_000_000L).forEach(recorded::record);

        assertThat(BucketLayout.METHOD_WAIT.baseUnit()).isEqualTo("seconds");
        assertThat(view.edges()).containsExactly(0, 0.001, 0.01, 0.1, 1);
        assertThat(view.total().countsAtMostEdges()).containsExactly(1, 1, 3, 3, 3);
        assertThat(view.total().count()).isEqualTo(4);
        assertThat(view.total().sum()).isEqualTo(5.004);
        assertThat(view.lastMinute().p50()).isCloseTo(0.002, withinPercentage(2));
    }

    @Test
    void otherValuesAreShownAsTheyWereRecorded() {
        Exporter.Histogram view = BucketLayout.ANY.viewOf(recorded);
        LongStream.of(0, 3, 9).forEach(recorded::record);

        assertThat(BucketLayout.ANY.baseUnit()).isNull();
        assertThat(view.edges()).startsWith(0, 1, 4, 16);
        assertThat(view.total().countsAtMostEdges()).startsWith(1, 1, 2, 3);
        assertThat(view.total().sum()).isEqualTo(12);
    }
}
