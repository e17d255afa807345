package io.github.rpcresources.cpu.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers {@link AccountStack} and {@link OpenScope}. */
class PlatformAccountStackTest extends OnFakeClocks {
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

        assertThat(ledger.snapshot(List.of()).scopes())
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
        assertThat(ledger.snapshot(List.of()).scopeSeconds()).isEqualTo(0.001);
        assertThat(ledger.snapshot(List.of()).unattributedSeconds()).isEqualTo(0.007);
    }

    @Test
    void theSamplerKeepsALongScopeCurrentWithoutBillingItTwice() {
        try (CpuScope scope = ledger.open("long")) {
            clocks.work(ofMillis(400));
            clocks.allocate(64);
            CompletableFuture.runAsync(ledger::sample).join();
            assertThat(ledger.snapshot(List.of()).scopes()).containsExactly(new CpuSnapshot.Scope("long", 0.4, 64L));
            clocks.work(ofMillis(200));
            CompletableFuture.runAsync(ledger::sample).join();
            assertThat(ledger.accountStack().cpuNanos()).isEqualTo(600_000_000);
            clocks.work(ofNanos(1000));
            clocks.allocate(8);
        }

        assertThat(ledger.snapshot(List.of()).scopes()).containsExactly(new CpuSnapshot.Scope("long", 0.600001, 72L));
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
        assertThat(ledger.snapshot(List.of()).scopeSeconds()).isEqualTo(0.002);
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
        assertThat(ledger.snapshot(List.of()).unattributedSeconds()).isEqualTo(0.004);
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
        assertThat(ledger.snapshot(List.of()).unattributedSeconds()).isEqualTo(0.007);
    }

    @ParameterizedTest
    @CsvSource({"1000, true, true", "3000, true, false", "1000, false, false"})
    void onlyAMomentBetweenTwoCallbacksOfOneCallStaysOnItsAccount(long pauseNanos, boolean sameCall, boolean billed) {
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

        assertThat(raced.snapshot(List.of()).scopes()).containsExactly(new CpuSnapshot.Scope("raced", 0.001005, 110L));
    }
}
