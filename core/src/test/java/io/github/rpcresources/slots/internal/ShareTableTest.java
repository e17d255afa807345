package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.testing.TestCallers;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShareTableTest {
    private static final double CREDIT_NANOS = 2e8;

    private final List<CallerAccount> callers = TestCallers.established("busy", "quiet");
    private final ShareTable table = new ShareTable();
    private final Share busy = table.shareOf(callers.get(0));
    private final Share quiet = table.shareOf(callers.get(1));

    private static void run(Share share, double costNanos) {
        share.begin(0, CREDIT_NANOS);
        share.end(0, costNanos, CREDIT_NANOS);
    }

    @Test
    void whatACallerUsedAloneCountsOnlyUpToTheCredit() {
        for (int i = 0; i < 1000; i++) {
            run(busy, 1e7);
        }

        assertThat(busy.usage()).isEqualTo(CREDIT_NANOS + 1e7);
        assertThat(quiet.usage()).isZero();
        assertThat(quiet.isOwed()).isTrue();
        assertThat(busy.isBehind()).isFalse();
    }

    @Test
    void theTrueCostReplacesWhatWasChargedAtTheGrant() {
        busy.begin(5e6, CREDIT_NANOS);
        assertThat(busy.usage()).isEqualTo(5e6);

        busy.end(5e6, 1e6, CREDIT_NANOS);
        assertThat(busy.usage()).isEqualTo(1e6);
    }

    @Test
    void fadingForgetsOnlyCallersThatHaveNextToNoUsageAndNoCall() {
        run(busy, 1e7);
        table.fade(0.5);

        assertThat(busy.usage()).isEqualTo(5e6);
        assertThat(table.shareOf(callers.get(0))).isSameAs(busy);
        assertThat(table.shareOf(callers.get(1))).isNotSameAs(quiet);

        busy.begin(0, CREDIT_NANOS);
        table.fade(0);
        assertThat(table.shareOf(callers.get(0))).isSameAs(busy);
    }
}
