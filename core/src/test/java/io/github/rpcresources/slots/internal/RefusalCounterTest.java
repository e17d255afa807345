package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.slots.RefusalReason.OVERLOAD;
import static io.github.rpcresources.slots.RefusalReason.SHUTDOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.RefusalCount;
import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RefusalCounterTest {
    @Test
    void aCauseLeavesTheLastMinuteAndStaysInTheTotals() {
        var clocks = new FakeClocks();
        var windows = new SlidingWindows(clocks::nanoTime);
        var refusals = new RefusalCounter(windows);
        refusals.count(OVERLOAD, "slots.limit");
        clocks.pass(Duration.ofSeconds(61));
        windows.tick();

        refusals.count(SHUTDOWN, null);
        refusals.count(OVERLOAD, "methods.a.limit");
        refusals.count(OVERLOAD, "methods.a.limit");

        assertThat(refusals.lastMinute())
                .containsExactly(new RefusalCount(OVERLOAD, "methods.a.limit", 2), new RefusalCount(SHUTDOWN, null, 1));
        assertThat(refusals.totalsByReason()).isEqualTo(Map.of(OVERLOAD, 3L, SHUTDOWN, 1L));
        assertThat(refusals.totalsByKey()).isEqualTo(Map.of("slots.limit", 1L, "methods.a.limit", 2L));
    }

    @Test
    void keysWithoutEndTakeBoundedRoomAndEveryRefusalStillCounts() {
        var refusals = new RefusalCounter(new SlidingWindows(() -> 0));

        for (int i = 0; i < 1000; i++) {
            refusals.count(OVERLOAD, "methods.m" + i + ".limit");
        }
        refusals.count(OVERLOAD, "methods.m0.limit");

        assertThat(refusals.totalsByKey()).hasSize(256).containsEntry("methods.m0.limit", 2L);
        assertThat(refusals.total(OVERLOAD)).isEqualTo(1001);
        assertThat(refusals.total(SHUTDOWN)).isZero();
    }
}
