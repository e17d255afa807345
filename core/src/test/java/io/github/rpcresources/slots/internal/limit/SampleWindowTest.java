package io.github.rpcresources.slots.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

/** Also covers the {@link WindowSummary} that it gives. */
class SampleWindowTest {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1000 * MILLI;

    private final SampleWindow window = new SampleWindow(0);
    private final MethodTimes slowed = new MethodTimes(() -> 7);

    private void add(MethodTimes method, int calls, long runMillis, long cpuMillis) {
        for (int i = 0; i < calls; i++) {
            window.add(method, runMillis * MILLI, cpuMillis * MILLI, Long.MAX_VALUE, 0);
        }
    }

    @Test
    void itAddsUpTheChosenMethodsCallsSinceItsRestart() {
        add(slowed, 10, 10, 2);
        slowed.adopt();
        window.restart(SECOND);
        add(slowed, 100, 40, 2);
        add(new MethodTimes(() -> 3), 50, 500, 0);

        WindowSummary summary = window.summarise(slowed::equals, 2 * SECOND);

        assertThat(summary).isEqualTo(new WindowSummary(SECOND, 100, 7, 4, 1, 0, 0.2, 0, 40 * MILLI));
        assertThat(summary.slowdown()).isEqualTo(4);
        assertThat(summary.isClearlyCongested()).isTrue();
        assertThat(summary.computes()).isFalse();
    }

    @Test
    void theTypicalRunIsThatOfTheCallsThatFillTheSlots() {
        add(slowed, 10, 1000, 0);
        add(new MethodTimes(() -> 0), 100, 1, 0);

        assertThat(window.summarise(method -> true, SECOND).typicalRunNanos()).isCloseTo(SECOND, withinPercentage(2));
    }

    @Test
    void anEmptyWindowShowsNoSlowdown() {
        assertThat(window.summarise(method -> true, 0).slowdown()).isEqualTo(1);
    }
}
