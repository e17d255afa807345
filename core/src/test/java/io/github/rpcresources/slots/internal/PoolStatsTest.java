package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.testing.RecordingExporter;
import org.junit.jupiter.api.Test;

/** Also covers {@link PoolFigures}. */
class PoolStatsTest {

    private final RecordingExporter exporter = new RecordingExporter();

    @Test
    void figuresAndMetersShowTheSameCounts() {
        TestPool test = new TestPool(PoolSettings.builder().limit(2).queueCapacity(3));
        test.pools.declareMeters(new Meters(exporter));

        test.arrive(9, Priority.NORMAL);
        assertThat(test.pool.tryAcquire(Priority.NORMAL)).isEmpty();

        PoolFigures figures = test.pool.figures();
        assertThat(exporter.value("slots.limit{pool=grpc}")).isEqualTo(2);
        assertThat(exporter.value("slots.used{pool=grpc}")).isEqualTo(2);
        assertThat(exporter.value("slots.waiting{pool=grpc}")).isEqualTo(3);
        assertThat(exporter.value("slots.arrivals{pool=grpc}")).isEqualTo(10);
        assertThat(exporter.value("slots.waited{pool=grpc}")).isEqualTo(3);
        assertThat(exporter.value("slots.rejected{pool=grpc, reason=queue-full}"))
                .isEqualTo(4);
        assertThat(exporter.histogramOf("slots.depth{pool=grpc}").total().sum()).isEqualTo(1 + 2 + 3 + 4 + 5 * 5);
        assertThat(exporter.ids()).doesNotContainKey("slots.would.wait{pool=grpc}");
        assertThat(figures)
                .returns(10L, PoolFigures::arrivals)
                .returns(3L, PoolFigures::waited)
                .returns(5L, PoolFigures::rejected)
                .returns(4L, PoolFigures::turnedAway);
    }

    @Test
    void aDryRunHasMetersOfItsOwn() {
        TestPool test =
                new TestPool(PoolSettings.builder().limit(2).queueCapacity(3).enforce(false));
        test.pools.declareMeters(new Meters(exporter));

        test.arrive(9, Priority.NORMAL);

        assertThat(exporter.value("slots.would.wait{pool=grpc}")).isEqualTo(3);
        assertThat(exporter.value("slots.would.reject{pool=grpc}")).isEqualTo(4);
        assertThat(test.pool.snapshot())
                .returns(3L, SlotPoolSnapshot::wouldWait)
                .returns(4L, SlotPoolSnapshot::wouldReject);
    }
}
