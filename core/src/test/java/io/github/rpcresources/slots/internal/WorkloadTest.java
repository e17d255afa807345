package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WorkloadTest {
    private static final long MILLI = 1_000_000;

    private final Workload workload = TestPool.withLimit(1).workload;

    private void record(int runs, long millis) {
        for (int i = 0; i < runs; i++) {
            workload.recordRun(millis * MILLI);
        }
    }

    @Test
    void oneStuckCallHardlyMovesTheQuickEstimate() {
        record(200, 10);

        record(1, 60_000);

        assertThat(workload.quickRunNanos()).isBetween(10 * MILLI, 12 * MILLI);
    }

    @Test
    void whenCallsGetFasterTheQuickEstimateFollowsSoon() {
        record(200, 100);

        record(10, 10);

        assertThat(workload.quickRunNanos()).isLessThan(20 * MILLI);
    }

    @Test
    void underAnotherMethodLimitItSharesAllThatIsLearnt() {
        var methodLimit = new MethodLimit(1);
        Workload limited = workload.under(methodLimit);

        record(1, 10);

        assertThat(limited.methodLimit()).isSameAs(methodLimit);
        assertThat(workload.methodLimit()).isNull();
        assertThat(limited.quickRunNanos()).isPositive().isEqualTo(workload.quickRunNanos());
        assertThat(limited.usualCost()).isSameAs(workload.usualCost());
    }
}
