package io.github.rpcresources.metrics.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.metrics.Bucket;
import io.github.rpcresources.metrics.Counter;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Covers {@link HistogramContents} and {@link PackedCounts}. */
class StripedHistogramTest {
    private final FakeClocks clocks = new FakeClocks();
    private final SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
    private final StripedHistogram histogram = windows.histogram();

    @Test
    void totalsAreExactAndBucketsNeverDecreaseWhileThreadsRecord() throws Exception {
        Counter counter = new AppMetrics(windows).counter("loops");
        List<Thread> writers = Stream.generate(() -> new Thread(() -> {
                    for (int i = 0; i < 1_000_000; i++) {
                        histogram.record(i % 10);
                        counter.increment();
                    }
                }))
                .limit(8)
                .toList();
        writers.forEach(Thread::start);

        long seen = 0;
        while (writers.stream().anyMatch(Thread::isAlive)) {
            long now = histogram.total().countsAtMost(4)[0];
            assertThat(now).isGreaterThanOrEqualTo(seen);
            seen = now;
        }

        assertThat(histogram.total().buckets(0, 4, 9))
                .containsExactly(new Bucket(0, 800_000), new Bucket(4, 4_000_000), new Bucket(9, 8_000_000));
        assertThat(histogram.total().sum()).isEqualTo(36_000_000);
        assertThat(counter.total()).isEqualTo(8_000_000);
    }

    @Test
    void extremeValuesAreClampedAndNeverThrow() {
        LongStream.of(Long.MIN_VALUE, -1, 0, Long.MAX_VALUE, Long.MAX_VALUE).forEach(histogram::record);

        assertThat(histogram.total().countsAtMost(0)[0]).isEqualTo(3);
        assertThat(histogram.lastMinute().count()).isEqualTo(5);
        assertThat(histogram.lastMinute().mean()).isPositive().isFinite();
        assertThat(histogram.lastMinute().max()).isCloseTo(Math.pow(2, 53), withinPercentage(2));
    }

    @Test
    void anEmptyDistributionHasNoFigures() {
        assertThat(histogram.lastMinute()).isEqualTo(new Distribution(0, null, null, null, null, null));
    }

    @Test
    void aBucketThatStraddlesAnEdgeCountsAboveIt() {
        LongStream.of(992, 993, 1000, 1008).forEach(histogram::record);

        assertThat(histogram.total().countsAtMost(991, 1000, 1008)).containsExactly(0, 1, 4);
    }

    @Test
    void depthEdgesAreExactAndInclusive() {
        LongStream.rangeClosed(0, 5000).forEach(histogram::record);

        for (long edge : new long[] {0, 1, 8, 12, 48, 64, 96, 768, 3072, 4096}) {
            assertThat(histogram.total().countsAtMost(edge)[0]).isEqualTo(edge + 1);
        }
    }

    @Test
    void valuesLeaveTheWindowAfterAMinuteButStayInTheTotal() {
        LongStream.range(0, 70_000).forEach(i -> histogram.record(i % 2 == 0 ? 3 : 1L << 30));
        passSeconds(50);
        histogram.record(3);
        assertThat(histogram.lastMinute().count()).isEqualTo(70_001);

        passSeconds(10);

        assertThat(histogram.lastMinute()).isEqualTo(new Distribution(1, 3.0, 3.0, 3.0, 3.0, 3.0));
        assertThat(histogram.total().count()).isEqualTo(70_001);
    }

    @Test
    void aRateCoversTheLastMinuteOnly() {
        AtomicLong total = new AtomicLong();
        Rate rate = windows.rate(total::get);
        total.addAndGet(TimeUnit.SECONDS.toNanos(10));
        passSeconds(20);
        assertThat(rate.perNano()).isEqualTo(0.5);

        passSeconds(40);

        assertThat(rate.perNano()).isZero();
    }

    @Property(seed = "1", tries = 200)
    void percentilesAreWithinTwoPercentOfTheExactOnes(
            @ForAll @Size(min = 1, max = 1500) List<@LongRange(max = 1L << 50) Long> values) {
        StripedHistogram fresh = windows.histogram();
        values.forEach(fresh::record);
        List<Long> sorted = values.stream().sorted().toList();

        Distribution summary = fresh.lastMinute();

        Map.of(50, summary.p50(), 90, summary.p90(), 99, summary.p99(), 100, summary.max())
                .forEach((percent, measured) -> {
                    double exact = (double) sorted.get((percent * sorted.size() + 99) / 100 - 1);
                    assertThat(measured).isCloseTo(exact, within(exact * 0.02));
                });
    }

    private void passSeconds(int seconds) {
        for (int i = 0; i < seconds; i++) {
            clocks.pass(Duration.ofSeconds(1));
            windows.tick();
        }
    }
}
