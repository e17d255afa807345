package io.github.rpcresources.slots.internal.limit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.FakeClocks;
import org.junit.jupiter.api.Test;

class CpuGaugeTest {
    private final FakeClocks clocks = new FakeClocks();

    @Test
    void aBriefSpellOfWorkOnlySeemsBusyAndALongerOneSaturates() {
        clocks.setAvailableCores(1);
        var gauge = new CpuGauge(clocks);
        gauge.update(clocks.nanoTime());

        clocks.work(ofMillis(20));
        gauge.update(clocks.nanoTime());
        assertThat(gauge.seemsBusy()).isTrue();
        assertThat(gauge.isBusy()).isFalse();

        clocks.work(ofMillis(80));
        gauge.update(clocks.nanoTime());
        assertThat(gauge.isSaturated()).isTrue();
    }

    @Test
    void aClockThatCannotBeReadShowsNoUse() {
        var broken = new FakeClocks() {
            @Override
            public long processCpuNanos() {
                throw new UnsupportedOperationException();
            }
        };
        var gauge = new CpuGauge(broken);

        for (int i = 0; i < 3; i++) {
            broken.work(ofSeconds(1));
            gauge.update(broken.nanoTime());
        }

        assertThat(gauge.share()).isZero();
    }
}
