package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WorkloadTest {
    private static final long MILLI = 1_000_000;

    private final Workload workload = new Workload(null);

    private void record(int runs, long millis) {
        for (int i = 0; i < runs; i++) {
            workload.recordRun(millis * MILLI);
        }
    }

    @Test
    void oneStuckCallHardlyMovesTheQuickEstimateAndSetsTheSlowOne() {
        record(200, 10);

        record(1, 60_000);

        assertThat(workload.quickRunNanos()).isBetween(10 * MILLI, 12 * MILLI);
        assertThat(workload.slowRunNanos()).isEqualTo(60_000 * MILLI);
    }

    @Test
    void whenCallsGetFasterTheQuickEstimateFollowsSoonerThanTheSlowOne() {
        record(200, 100);

        record(10, 10);

        assertThat(workload.quickRunNanos()).isLessThan(20 * MILLI);
        assertThat(workload.slowRunNanos()).isGreaterThan(50 * MILLI);
    }

    @Test
    void underAnotherMethodLimitItSharesAllThatIsLearnt() {
        var methodLimit = new MethodLimit(1);
        Workload limited = workload.under(methodLimit);

        record(1, 10);

        assertThat(limited.methodLimit()).isSameAs(methodLimit);
        assertThat(workload.methodLimit()).isNull();
        assertThat(limited.slowRunNanos()).isEqualTo(10 * MILLI);
        assertThat(limited.running()).isSameAs(workload.running());
    }
}
