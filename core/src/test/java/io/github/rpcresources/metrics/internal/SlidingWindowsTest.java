package io.github.rpcresources.metrics.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Also covers {@link Rate} and {@link WindowSnapshots}. */
class SlidingWindowsTest {
    private static final long SECOND = 1_000_000_000;

    private final FakeClocks clocks = new FakeClocks();
    private final SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
    private final Rate cores = windows.rate(clocks::processCpuNanos);

    private void spend(int seconds, Consumer<Duration> how) {
        for (int i = 0; i < seconds; i++) {
            how.accept(ofSeconds(1));
            windows.tick();
        }
    }

    @Test
    void aRateForgetsWhatIsOverAMinuteOld() {
        spend(100, clocks::work);
        assertThat(cores.perNano()).isEqualTo(1);

        spend(30, clocks::pass);
        assertThat(cores.perNano()).isEqualTo(20.0 / 50);

        spend(20, clocks::pass);
        assertThat(cores.perNano()).isZero();
    }

    @Test
    void aBurstAtTheStartIsSpreadOverASecond() {
        clocks.work(Duration.ofNanos(SECOND / 100));

        assertThat(cores.perNano()).isEqualTo(0.01);
    }

    @Test
    void afterALongPauseTheWindowMovesOnOnlyByItsOwnLength() {
        var slices = new AtomicInteger();
        windows.onSlice(slices::incrementAndGet);
        clocks.work(Duration.ofDays(1));

        windows.tick();
        windows.tick();

        assertThat(slices).hasValue(SlidingWindows.SLICES);
        assertThat(cores.perNano()).isZero();
    }

    @Test
    void aRateThatIsNewOnAnOldServerIsOverTheWholeMinute() {
        var time = new FakeClocks();
        var old = new SlidingWindows(time::nanoTime);
        for (int second = 0; second < 300; second++) {
            time.pass(Duration.ofSeconds(1));
            old.tick();
        }
        var total = new AtomicLong();
        Rate rate = old.rate(total::get);

        total.set(Duration.ofSeconds(11).toNanos());
        time.pass(Duration.ofSeconds(5));

        assertThat(rate.perNano()).isCloseTo(0.2, within(1e-9));
    }
}
