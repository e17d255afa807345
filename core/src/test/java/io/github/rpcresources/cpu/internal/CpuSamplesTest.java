package io.github.rpcresources.cpu.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.time.OperationKind;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuSamplesTest {
    private static final long MILLIS = 1_000_000;

    @ParameterizedTest
    @CsvSource({"3,40", "30,40", "500,40", "500,1000", "100,1"})
    void theBoundIsNeverAboveWhatACallUsedInScatteredMoments(long usedMillis, long gapMillis) {
        var random = new SplittableRandom(1);
        double expectedSamples = (double) usedMillis / gapMillis;
        long highest = 0;
        for (int call = 0; call < 20_000; call++) {
            var samples = new CpuSamples();
            for (double at = random.nextExponential(); at < expectedSamples; at += random.nextExponential()) {
                samples.add(gapMillis * MILLIS);
                highest = Math.max(highest, samples.lowerBoundNanos());
            }
        }

        assertThat(highest).isLessThan(usedMillis * MILLIS);
    }

    @ParameterizedTest
    @CsvSource({"30,520", "500,1520", "10000,13480"})
    void aRunawayPassesItsBudget(long budgetMillis, long usedMillis) {
        var samples = new CpuSamples();
        for (long used = 0; used < usedMillis; used += 40) {
            samples.add(40 * MILLIS);
        }

        assertThat(samples.lowerBoundNanos()).isGreaterThan(budgetMillis * MILLIS);
    }

    @Test
    void oneSweepsGapGoesToTheMethodAndNotToTheCallThatItFound() {
        var clocks = new FakeClocks();
        var ledger = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime));
        OperationAccount method = ledger.newOperation("a/b", new TrafficCounters(), OperationKind.METHOD);
        BareCallAccount call = new BareCallAccount(ledger, method, null);
        AtomicLong heardNanos = call.heardNanos;

        call.charge(2 * MILLIS, 0);
        call.noteSample(900 * MILLIS);
        call.chargeEstimate(900 * MILLIS);

        assertThat(method.cpuNanos()).isEqualTo(902 * MILLIS);
        assertThat(heardNanos).hasValue(2 * MILLIS);
        assertThat(call.postedNanos()).isEqualTo(2 * MILLIS);
    }
}
