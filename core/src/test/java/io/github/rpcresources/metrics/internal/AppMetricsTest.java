package io.github.rpcresources.metrics.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AppMetricsTest {
    private final AppMetrics metrics = new AppMetrics(new SlidingWindows(() -> 0));

    @Test
    void aNameAlwaysGivesTheSameCounterAndThatNeverFalls() {
        metrics.counter("hits").increment();
        metrics.counter("hits").add(4);
        metrics.counter("hits").add(-100);

        assertThat(metrics.counter("hits").total()).isEqualTo(5);
        assertThat(metrics.counter("misses").total()).isZero();
    }

    @Test
    void inventedNamesTakeBoundedRoom() {
        List<String> names = IntStream.range(0, 1000).mapToObj(i -> "name-" + i).toList();

        assertThat(names.stream().map(metrics::counter).distinct().count()).isBetween(256L, 257L);
        assertThat(names.stream().map(metrics::histogram).distinct().count()).isBetween(256L, 257L);
    }
}
