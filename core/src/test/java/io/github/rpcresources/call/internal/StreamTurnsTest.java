package io.github.rpcresources.call.internal;

import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeTimer;
import io.github.rpcresources.time.internal.Wait;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StreamTurnsTest {
    private final FakeClocks clocks = new FakeClocks();
    private final FakeTimer timer = new FakeTimer(clocks);
    private final DefaultSlotPool pool = new SlotPoolRegistry(
                    PoolSettings.builder().adaptiveLimit().build(),
                    new SlidingWindows(clocks::nanoTime),
                    clocks,
                    timer,
                    Runnable::run,
                    cause -> Wait.NONE)
            .server();

    @Test
    void turnsWithNoWorkDoNotMakeLaterMessagesSeemSlowed() {
        Workload workload = pool.workload("method", null);
        List<StreamTurns> streams = Stream.generate(
                        () -> new StreamTurns(pool, workload, true, () -> 0, () -> null, () -> Wait.NONE))
                .limit(8)
                .toList();
        String calm = pool.snapshot().limitReason();
        for (StreamTurns stream : streams) {
            assertThat(stream.tryTake(NORMAL)).isTrue();
            stream.end();
        }

        for (int round = 0; round < 20; round++) {
            assertThat(streams).allMatch(stream -> stream.tryTake(NORMAL));
            streams.forEach(StreamTurns::noteWork);
            timer.pass(Duration.ofMillis(100));
            streams.forEach(StreamTurns::end);
            assertThat(pool.snapshot().limitReason()).isEqualTo(calm);
        }
        assertThat(pool.inUse()).isZero();
    }
}
