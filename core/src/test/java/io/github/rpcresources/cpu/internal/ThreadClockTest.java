package io.github.rpcresources.cpu.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.time.OperationKind;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows the clock through a ledger, as a thread does. Also covers which {@link OperationAccount} counts as brief. */
class ThreadClockTest extends OnFakeClocks {
    @Test
    void shortScopesThatWereOffTheCoreDoNotAddUpToWallTime() {
        for (int i = 0; i < 10_000; i++) {
            try (CpuScope scope = ledger.open("contended")) {
                clocks.work(ofNanos(2_000));
                clocks.pass(ofNanos(8_000));
            }
        }

        assertThat(cpuOf("contended")).isCloseTo(ofMillis(20), ofMillis(1));
    }

    @ParameterizedTest
    @ValueSource(longs = {10_000, 1_000_000})
    void aCoarseClockStillGivesTheRightTotal(long taskNanos) {
        clocks.setCpuStep(ofNanos(15_625_000));
        for (long done = 0; done < 10_000_000_000L; done += taskNanos) {
            try (CpuScope scope = ledger.open("task")) {
                clocks.work(ofNanos(taskNanos));
            }
        }

        assertThat(cpuOf("task")).isCloseTo(Duration.ofSeconds(10), ofMillis(50));
    }

    @ParameterizedTest
    @ValueSource(longs = {60_000, 90_000})
    void aCoarseClockGivesFrequentCallbacksTheirShare(long callbackNanos) {
        clocks.setCpuStep(ofNanos(15_625_000));
        Random random = new Random(1);
        int calls = 400_000;

        for (int i = 0; i < calls; i++) {
            clocks.work(ofNanos(random.nextInt(10_000)));
            clocks.pass(ofNanos(200_000));
            method.traffic().countCall();
            callback(new BareCallAccount(ledger, method, null), ofNanos(callbackNanos));
            ledger.sample();
        }

        assertThat(method.cpuNanos()).isCloseTo(calls * callbackNanos, withinPercentage(5));
    }

    @Test
    void aBriefMethodSeldomReadsTheClockYetGetsItsRareLongCallsAndNoneOfTheGaps() {
        AtomicInteger reads = new AtomicInteger();
        FakeClocks counting = new FakeClocks() {
            @Override
            public long threadCpuNanos() {
                reads.incrementAndGet();
                return super.threadCpuNanos();
            }
        };
        Ledger counted = new Ledger(true, counting, new SlidingWindows(counting::nanoTime));
        TrafficCounters traffic = new TrafficCounters();
        OperationAccount brief = counted.newOperation("a/b", traffic, OperationKind.METHOD);
        Random random = new Random(1);
        long spentNanos = 0;

        for (int call = 0; call < 100_000; call++) {
            counting.work(ofNanos(10_000 + random.nextInt(10_000)));
            counting.pass(ofNanos(200_000));
            long nanos = random.nextInt(200) == 0 ? 500_000 : 5_000;
            spentNanos += nanos;
            traffic.countCall();
            BareCallAccount account = new BareCallAccount(counted, brief, null);
            int mark = counted.accountStack().enterCallback(account);
            counting.work(ofNanos(nanos));
            counted.accountStack().exit(mark);
            account.finish();
            counted.sample();
        }

        assertThat(brief.cpuNanos()).isCloseTo(spentNanos, withinPercentage(1));
        assertThat(reads).hasValueLessThan(15_000);
    }
}
