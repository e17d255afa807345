package io.github.rpcresources.cpu.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendAccountingTest extends OnFakeClocks {
    @ParameterizedTest
    @CsvSource({"500, false, true", "50000, false, false", "500, true, false"})
    void onlyCheapRepeatedWorkThatNobodyElseIsBilledForIsEstimated(
            long pieceNanos, boolean insideAScope, boolean estimated) {
        TotalsAccount sender = ledger.scopes().get("sender");
        SendAccounting sends = new SendAccounting(sender);

        try (CpuScope parent = insideAScope ? ledger.open("parent") : null) {
            for (int i = 0; i < 100_000; i++) {
                clocks.work(ofNanos(700));
                sends.bill(ledger.accountStack(), FakeClocks::work, clocks, ofNanos(pieceNanos));
            }
        }

        assertThat(sender.cpuNanos()).isCloseTo(100_000 * pieceNanos, within(64 * pieceNanos));
        assertThat(sender.estimatedCpuNanos() > 0.9 * (double) sender.cpuNanos())
                .isEqualTo(estimated);
        assertThat(cpuOf("parent")).isEqualTo(insideAScope ? ofMillis(70) : Duration.ZERO);
    }
}
