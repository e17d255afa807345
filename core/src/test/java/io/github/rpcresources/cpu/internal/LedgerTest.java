package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.JvmClocks;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest {
    private final FakeClocks clocks = new FakeClocks();
    private final Ledger ledger = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime));
    private final MethodAccount method = ledger.newOperation("a/b", new TrafficCounters(), false);

    private void callback(CallAccount call, Duration work) {
        int mark = ledger.accountStack().enterCallback(call);
        clocks.work(work);
        ledger.accountStack().exit(mark);
    }

    private Duration cpuOf(String scope) {
        return ofNanos(ledger.scopes().get(scope).cpuNanos());
    }

    @Test
    void theCommonPoolsWorkersKeepOneBillerEachThoughTheyEraseTheirThreadLocals() {
        Set<Thread> workers = ConcurrentHashMap.newKeySet();

        for (int i = 0; i < 2000; i++) {
            CountDownLatch done = new CountDownLatch(1);
            ForkJoinPool.commonPool().execute(() -> {
                workers.add(Thread.currentThread());
                ledger.open("work").close();
                done.countDown();
            });
            Work.waitFor(done);
        }

        assertThat(ledger.stacks().platformThreads()).isEqualTo(workers.size());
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
            clocks.work(ofMillis(200));
            CompletableFuture.runAsync(ledger::sample).join();
            assertThat(ledger.accountStack().cpuNanos()).isEqualTo(600_000_000);
            clocks.work(ofNanos(1000));
            clocks.allocate(8);
        }

        assertThat(ledger.snapshot().scopes()).containsExactly(new CpuSnapshot.Scope("long", 0.600001, 72L));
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
        TotalsAccount parser = ledger.scopes().get("parser");
        AccountStack accountStack = ledger.accountStack();
        for (String next : List.of("parser", "neighbour")) {
            int mark = accountStack.enter(parser);
            clocks.work(ofMillis(3));
            accountStack.exitBriefly(mark);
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
    void aStreamOfCheapMessagesIsBilledForItsOneSpinAndNotForSleepOrOtherWork() {
        BareCallAccount stream = new BareCallAccount(ledger, method, null);

        for (int message = 1; message <= 1_000_000; message++) {
            callback(stream, ofNanos(100));
        }
        callback(stream, ofMillis(50));
        clocks.work(ofMillis(7));
        int mark = ledger.accountStack().enterCallback(stream);
        clocks.pass(ofMillis(30));
        ledger.accountStack().exit(mark);

        assertThat(ofNanos(stream.measuredCpuNanos())).isEqualTo(ofMillis(150));
        assertThat(ledger.snapshot().unattributedSeconds()).isEqualTo(0.007);
    }

    @ParameterizedTest
    @CsvSource({"1000, true, true", "3000, true, false", "1000, false, false"})
    void onlyAMomentBetweenTwoCallbacksOfOneCallStaysOnItsBill(long pauseNanos, boolean sameCall, boolean billed) {
        BareCallAccount first = new BareCallAccount(ledger, method, null);
        BareCallAccount second = sameCall ? first : new BareCallAccount(ledger, method, null);

        callback(first, ofNanos(20_000));
        clocks.work(ofNanos(pauseNanos));
        clocks.allocate(48);
        callback(second, ofNanos(20_000));

        assertThat(method.cpuNanos()).isEqualTo(40_000 + (billed ? pauseNanos : 0));
        assertThat(method.allocatedBytes()).isEqualTo(billed ? 48 : 0);
    }

    @Test
    void aCallsSmallestChargesReachItsMethodWhenItEndsAndAfterwards() {
        ledger.callers().startNaming();
        BareCallAccount call =
                new BareCallAccount(ledger, method, ledger.callers().forCall("acme"));
        call.charge(300, 16);

        CompletableFuture.runAsync(() -> call.finish()).join();

        assertThat(method.cpuNanos()).isEqualTo(300);
        assertThat(method.allocatedBytes()).isEqualTo(16);
        assertThat(method.cpuNanosPerCall().total().count()).isOne();
        call.charge(200, 8);
        assertThat(method.cpuNanos()).isEqualTo(500);
        assertThat(method.allocatedBytes()).isEqualTo(24);
        assertThat(ledger.snapshot().callers())
                .extracting(CpuSnapshot.Caller::name, CpuSnapshot.Caller::calls, CpuSnapshot.Caller::cpuSeconds)
                .containsExactly(tuple("acme", 1L, 500e-9));
    }

    @Test
    void aSegmentThatTheSamplerBillsWhileItsOwnerIsEndingItCountsOnce() {
        AtomicReference<Runnable> stall = new AtomicReference<>(() -> {});
        FakeClocks stalling = new FakeClocks() {
            @Override
            public long nanoTime() {
                long now = super.nanoTime();
                stall.getAndSet(() -> {}).run();
                return now;
            }
        };
        Ledger raced = new Ledger(true, stalling, new SlidingWindows(stalling::nanoTime));

        try (CpuScope scope = raced.open("raced")) {
            stalling.work(ofNanos(5_000));
            stalling.allocate(10);
            stall.set(() -> {
                stalling.pass(ofMillis(200));
                CompletableFuture.runAsync(raced::sample).join();
            });
        }
        try (CpuScope scope = raced.open("raced")) {
            stalling.work(ofMillis(1));
            stalling.allocate(100);
        }

        assertThat(raced.snapshot().scopes()).containsExactly(new CpuSnapshot.Scope("raced", 0.001005, 110L));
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
        MethodAccount brief = counted.newOperation("a/b", traffic, false);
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
        StripedHistogram histogram = new SlidingWindows(clocks::nanoTime).histogram();
        Ledger real = new Ledger(true, new JvmClocks(), new SlidingWindows(System::nanoTime));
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
        assertThat(real.stacks().platformThreads()).isZero();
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
                new SlidingWindows(clocks::nanoTime));

        blind.open("unknown").close();

        assertThat(blind.snapshot().scopes()).containsExactly(new CpuSnapshot.Scope("unknown", null, null));
    }
}
