package io.github.rpcresources.streams.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.streams.internal.HeldThreads.Source;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeldThreadsTest {
    private final HeldThreads held = new HeldThreads();

    @ParameterizedTest
    @CsvSource({"1, 0", "2, 1", "3, 1", "8, 4"})
    void anExecutorSparesHalfItsThreads(int threads, int spared) {
        var pool = new Source("pool", threads);

        assertThat(IntStream.range(0, 10).filter(attempt -> held.tryAdd(pool))).hasSize(spared);
        assertThat(held.count()).isEqualTo(spared);
    }

    @Test
    void eachExecutorIsCountedApartAndGetsItsThreadsBack() {
        var first = new Source("first", 2);
        assertThat(held.tryAdd(first)).isTrue();

        assertThat(held.tryAdd(new Source("second", 2))).isTrue();
        assertThat(held.tryAdd(Source.UNBOUNDED)).isTrue();
        assertThat(held.tryAdd(first)).isFalse();

        held.remove(first);
        assertThat(held.tryAdd(first)).isTrue();
    }
}
