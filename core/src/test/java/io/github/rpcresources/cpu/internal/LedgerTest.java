package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.metrics.internal.Windows;
import io.github.rpcresources.testing.FakeClocks;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest {
    private final FakeClocks clocks = new FakeClocks();
    private final Ledger ledger = new Ledger(true, clocks, new Windows(clocks::nanoTime));

    private Duration cpuOf(String scope) {
        return ofNanos(ledger.scopes().get(scope).cpuNanos());
    }

    @Test
    void aScopesTimeAndAllocationAreTakenOutOfItsParents() {
        try (CpuScope outer = ledger.open("outer")) {
            clocks.work(ofMillis(3));
            clocks.allocate(100);
            try (CpuScope inner = ledger.open("inner")) {
                clocks.work(ofMillis(5));
                clocks.allocate(40);
            }
            clocks.work(ofMillis(1));
        }

        assertThat(ledger.snapshot().scopes())
                .containsExactly(
                        new CpuSnapshot.Scope("inner", 0.005, 40L), new CpuSnapshot.Scope("outer", 0.004, 100L));
    }

    @Test
    void sleepingCostsNothingAndWorkBetweenScopesIsUnattributed() {
        try (CpuScope scope = ledger.open("first")) {
            clocks.work(ofMillis(1));
        }
        clocks.work(ofMillis(7));
        try (CpuScope scope = ledger.open("sleeper")) {
            clocks.pass(ofMillis(50));
        }

        assertThat(cpuOf("sleeper")).isZero();
        assertThat(ledger.snapshot().scopeSeconds()).isEqualTo(0.001);
        assertThat(ledger.snapshot().unattributedSeconds()).isEqualTo(0.007);
    }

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

    @Test
    void theSamplerKeepsALongScopeCurrentWithoutBillingItTwice() {
        try (CpuScope scope = ledger.open("long")) {
            clocks.work(ofMillis(400));
            clocks.allocate(64);
            CompletableFuture.runAsync(ledger::sample).join();
            assertThat(ledger.snapshot().scopes()).containsExactly(new CpuSnapshot.Scope("long", 0.4, 64L));
            clocks.work(ofNanos(1000));
        }

        assertThat(cpuOf("long")).isEqualTo(ofMillis(400).plusNanos(1000));
    }

    @Test
    void closingTwiceOutOfOrderOrElsewhereDisturbsNoOtherScope() {
        CpuScope outer = ledger.open("outer");
        CpuScope leaked = ledger.open("leaked");
        outer.close();
        try (CpuScope first = ledger.open("first");
                CpuScope later = ledger.open("later")) {
            outer.close();
            leaked.close();
            CompletableFuture.runAsync(later::close).join();
            clocks.work(ofMillis(2));
        }

        assertThat(cpuOf("later")).isEqualTo(ofMillis(2));
        assertThat(ledger.snapshot().scopeSeconds()).isEqualTo(0.002);
    }

    @Test
    void aBriefExitJoinsTwoStretchesButNeverBillsWhatCameBetweenToANeighbour() {
        Tally parser = ledger.scopes().get("parser");
        ThreadMeter meter = ledger.meter();
        for (String next : List.of("parser", "neighbour")) {
            int mark = meter.enter(parser);
            clocks.work(ofMillis(3));
            meter.exitBriefly(mark);
            clocks.work(ofMillis(1));
            try (CpuScope scope = ledger.open(next)) {
                clocks.work(ofMillis(2));
            }
        }

        assertThat(cpuOf("parser")).isEqualTo(ofMillis(6));
        assertThat(cpuOf("neighbour")).isEqualTo(ofMillis(2));
        assertThat(ledger.snapshot().unattributedSeconds()).isEqualTo(0.004);
    }

    @ParameterizedTest
    @CsvSource({"500, false, true", "50000, false, false", "500, true, false"})
    void onlyCheapRepeatedWorkThatNobodyElseIsBilledForIsEstimated(
            long pieceNanos, boolean insideAScope, boolean estimated) {
        Tally sender = ledger.scopes().get("sender");
        RepeatedWork sends = new RepeatedWork(sender);

        try (CpuScope parent = insideAScope ? ledger.open("parent") : null) {
            for (int i = 0; i < 100_000; i++) {
                clocks.work(ofNanos(700));
                sends.bill(ledger.meter(), FakeClocks::work, clocks, ofNanos(pieceNanos));
            }
        }

        assertThat(sender.cpuNanos()).isCloseTo(100_000 * pieceNanos, within(64 * pieceNanos));
        assertThat(sender.estimatedCpuNanos() > 0.9 * (double) sender.cpuNanos())
                .isEqualTo(estimated);
        assertThat(cpuOf("parent")).isEqualTo(insideAScope ? ofMillis(70) : Duration.ZERO);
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
        Ledger counted = new Ledger(true, counting, new Windows(counting::nanoTime));
        Traffic traffic = new Traffic();
        MethodAccount method = counted.newMethod("a/b", traffic);
        Random random = new Random(1);
        long spentNanos = 0;

        for (int call = 0; call < 100_000; call++) {
            counting.work(ofNanos(10_000 + random.nextInt(10_000)));
            counting.pass(ofNanos(200_000));
            long nanos = random.nextInt(200) == 0 ? 500_000 : 5_000;
            spentNanos += nanos;
            traffic.countCall();
            int mark = counted.meter().enter(counted.newCall(method, null));
            counting.work(ofNanos(nanos));
            counted.meter().exit(mark);
            counted.sample();
        }

        assertThat(method.cpuNanos()).isCloseTo(spentNanos, withinPercentage(1));
        assertThat(reads).hasValueLessThan(15_000);
    }

    @Test
    void workHandedToAnotherThreadStaysOnTheSameBill() {
        try (CpuScope scope = ledger.open("parent")) {
            CompletableFuture.runAsync(
                            () -> clocks.work(ofMillis(6)), ledger.propagating(task -> new Thread(task).start()))
                    .join();
        }

        eventually(() -> cpuOf("parent").equals(ofMillis(6)));
    }

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES) // Each start waits for the new thread to get a core.
    void shortLivedThreadsAreCountedExactlyAndThenForgotten() throws Exception {
        StripedHistogram histogram = new Windows(clocks::nanoTime).histogram();
        Ledger real = new Ledger(true, new JvmClocks(), new Windows(System::nanoTime));
        Runnable recordOnce = () -> {
            try (CpuScope scope = real.open("brief")) {
                histogram.record(1);
            }
        };
        for (int round = 0; round < 2_000; round++) {
            List<Thread> threads = Stream.generate(() -> new Thread(null, recordOnce, "brief", 64 * 1024))
                    .limit(50)
                    .toList();
            threads.forEach(Thread::start);
            for (Thread thread : threads) {
                thread.join();
            }
            real.sample();
        }

        assertThat(histogram.total().count()).isEqualTo(100_000);
        assertThat(real.meteredThreads()).isZero();
    }

    @Test
    void callersStayBoundedAddUpAndMakeRoomForALateHeavyOne() {
        MethodAccount method = ledger.newMethod("a/b", new Traffic());
        BiConsumer<String, Integer> call = (caller, micros) -> {
            CallAccount account = ledger.newCall(method, caller);
            account.charge(micros * 1000L, 0);
            account.end(true);
        };
        for (int i = 0; i < 100_000; i++) {
            call.accept("steady-" + i % 30, 100);
            call.accept("once-" + i, 100);
        }
        clocks.pass(Duration.ofMinutes(10));
        for (int i = 0; i < 10_000; i++) {
            call.accept(i % 100 == 0 ? "late" : "noise-" + i, i % 100 == 0 ? 2000 : 100);
        }

        List<CpuSnapshot.Caller> callers = ledger.snapshot().callers();

        assertThat(callers).hasSize(Callers.MAX_SHOWN + 1).contains(new CpuSnapshot.Caller("late", 100, 0.2));
        assertThat(callers.get(Callers.MAX_SHOWN).name()).isEqualTo("other");
        assertThat(callers.stream().mapToLong(CpuSnapshot.Caller::calls).sum()).isEqualTo(210_000);
        assertThat(callers.stream().mapToDouble(CpuSnapshot.Caller::cpuSeconds).sum())
                .isCloseTo(Ledger.seconds(method.cpuNanos()), within(1e-6));
    }

    @Test
    void anUnreadableClockLeavesTheFiguresUnknownRatherThanZero() {
        Ledger blind = new Ledger(
                true,
                new FakeClocks() {
                    @Override
                    public long threadCpuNanos() {
                        return -1;
                    }
                },
                new Windows(clocks::nanoTime));

        blind.open("unknown").close();

        assertThat(blind.snapshot().scopes()).containsExactly(new CpuSnapshot.Scope("unknown", null, null));
    }
}
