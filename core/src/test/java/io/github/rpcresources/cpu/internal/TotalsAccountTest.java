package io.github.rpcresources.cpu.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TotalsAccountTest {
    private static final long GAP_NANOS = 40_000_000;

    @ParameterizedTest
    @ValueSource(doubles = {10, 45, 500})
    void anEstimateIsNearlyAlwaysWithinItsErrorOfTheTruth(double expectedSamples) {
        var random = new SplittableRandom(26);
        int outside = 0;
        for (int run = 0; run < 2000; run++) {
            var account = new TotalsAccount("method");
            for (double at = random.nextExponential(); at < expectedSamples; at += random.nextExponential()) {
                account.chargeEstimate(GAP_NANOS);
            }
            double off = Math.abs((double) account.estimatedCpuNanos() - expectedSamples * GAP_NANOS);
            outside += off > (double) account.estimateErrorNanos() ? 1 : 0;
        }

        assertThat(outside).isLessThan(30);
    }

    @Test
    void whatWasMeasuredHasNoError() {
        var account = new TotalsAccount("method");
        account.charge(GAP_NANOS, 0);

        assertThat(account.estimateErrorNanos()).isZero();
    }
}
