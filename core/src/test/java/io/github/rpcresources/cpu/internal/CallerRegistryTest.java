package io.github.rpcresources.cpu.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.CpuSnapshot.Caller;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.TestCallers;
import io.github.rpcresources.testing.Work;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Also covers {@link CallerAccount} and {@link CallerTotals}. */
class CallerRegistryTest {
    private final FakeClocks clocks = new FakeClocks();
    private volatile Runnable whenTheClockIsRead = () -> {};
    private final SlidingWindows windows = new SlidingWindows(() -> {
        whenTheClockIsRead.run();
        return clocks.nanoTime();
    });
    private final CallerRegistry callers = new CallerRegistry(windows, clocks::nanoTime);

    @BeforeEach
    void startNaming() {
        callers.startNaming();
    }

    @CanIgnoreReturnValue
    private CallerAccount call(String name, long cpuMicros) {
        CallerAccount caller = callers.forCall(name);
        caller.recordWait(0);
        caller.add(1, cpuMicros * 1000);
        return caller;
    }

    @CanIgnoreReturnValue
    private CallerAccount establish(String name) {
        call(name, 1);
        call(name, 1);
        clocks.pass(Duration.ofNanos(Probation.LONGEST_NANOS));
        return call(name, 1);
    }

    private void passSeconds(int seconds) {
        for (int i = 0; i < seconds; i++) {
            clocks.pass(Duration.ofSeconds(1));
            windows.tick();
        }
    }

    private Caller row(String name) {
        return callers.snapshot().stream()
                .filter(row -> row.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void refusalsLeaveTheLastMinuteAndStayInTheTotal() {
        establish("acme").countRejected(false);
        assertThat(row("acme").rejectedLastMinute()).isEqualTo(1);

        passSeconds(90);

        assertThat(row("acme").rejectedLastMinute()).isZero();
        assertThat(row("acme").rejected()).isEqualTo(1);
    }

    @Test
    void newNamesShareOnePlaceUntilTheyComeBack() {
        CallerAccount first = call("first", 1);
        assertThat(first.place()).isSameAs(call("second", 1).place()).isNotSameAs(first);

        assertThat(establish("first").place()).isSameAs(first);
    }

    @Test
    void aFewNamesAreEstablishedAtOnceAndFurtherOnesWhenTheyHaveLasted() {
        List<String> names = IntStream.range(0, 100).mapToObj(i -> "name-" + i).toList();
        for (int round = 0; round < 3; round++) {
            names.forEach(name -> call(name, 1));
        }
        assertThat(names).filteredOn(name -> call(name, 1).isEstablished()).hasSize(Probation.FREE_NAMES);

        passSeconds(2);

        assertThat(names).allMatch(name -> call(name, 1).isEstablished());
    }

    @Test
    void namesThatKeepChangingGetFewPlacesAndLeaveRoomForOneThatStays() {
        Set<CallerAccount> places = new HashSet<>();
        for (int i = 0; i < 20_000; i++) {
            places.add(call("name-" + i / 10, 1).place());
            clocks.pass(Duration.ofMillis(1));
            if (i >= 18_000 && i % 100 == 0) {
                call("late", 1);
            }
        }

        assertThat(places).hasSizeLessThan(15);
        assertThat(call("late", 1).isEstablished()).isTrue();
    }

    @Test
    void namesThatDifferOnlyWhereTheyAreCutOrUnprintableStayApart() {
        String start = "x".repeat(200);
        List<String> names =
                List.of(start, start + "a", start + "b", "a\u200Cb", "a\u200Db", "a\uFFFDb", "a\uD800b", "a\uD801b");

        List<String> shown = names.stream().map(name -> call(name, 1).name()).toList();

        assertThat(shown).doesNotHaveDuplicates().startsWith(start).allMatch(name -> name.length() <= 200);
        assertThat(call(start + "a", 1).name()).isEqualTo(shown.get(1));
        assertThat(call(shown.get(1), 1).name()).isNotIn(shown);
    }

    @Test
    void oneLongCallEstablishesItsCaller() {
        CallerAccount streaming = call("streaming", 600_000);

        assertThat(streaming.place()).isSameAs(streaming);
    }

    @Test
    void blankNamesAndTheNameOtherAreNoNames() {
        assertThat(List.of(call(null, 1), call(" ", 1), call("other", 1))).containsOnly(callers.unnamed());
        assertThat(callers.snapshot()).extracting(Caller::name).containsExactly("other");
    }

    @Test
    void inventedNamesTakeBoundedRoomAndDisplaceNoEstablishedOrConfiguredCaller() {
        callers.configure(List.of(TestCallers.weighted("gold", 4)));
        CallerAccount steady = establish("steady");

        for (int i = 0; i < 100_000; i++) {
            call("once-" + i, 1);
            establish("thrice-" + i);
        }

        assertThat(callers.lastMinute().named().keySet())
                .hasSizeLessThanOrEqualTo(CallerRegistry.MAX_NEW + CallerRegistry.MAX_ESTABLISHED + 1);
        assertThat(call("steady", 1).place()).isSameAs(steady);
        assertThat(call("gold", 1).place().weight()).isEqualTo(4);
    }

    @Test
    void idleCallersMakeRoomOnlyWhenItIsShort() {
        CallerAccount rare = establish("rare");
        passSeconds(600);
        assertThat(call("rare", 1)).isSameAs(rare);

        callers.configure(List.of(TestCallers.weighted("gold", 4)));
        for (int round = 0; round < 3; round++) {
            IntStream.range(1, CallerRegistry.MAX_ESTABLISHED).forEach(i -> call("gone-" + i, 1));
            passSeconds(1);
        }
        establish("last");
        assertThat(establish("late").place().name()).isEqualTo("other");
        for (int i = 0; i < 8; i++) {
            call("rare", 1);
            passSeconds(10);
        }

        assertThat(call("late", 1).place().name()).isEqualTo("late");
        assertThat(call("rare", 1).place()).isSameAs(rare);
        assertThat(call("gold", 1).place().weight()).isEqualTo(4);
    }

    @Test
    void heavyCallerGetsAPlaceWhenThereIsNoneLeftForOthers() {
        IntStream.range(0, 2000).forEach(i -> establish("steady-" + i));

        assertThat(call("heavy", 600_000).place().name()).isEqualTo("heavy");
    }

    @Test
    void streamWhoseCallerWasForgottenGetsItsPlaceBack() {
        CallerAccount ofTheStream = callers.forCall("streaming");
        IntStream.range(0, 2000).forEach(i -> call("once-" + i, 1));

        IntStream.range(0, 3).forEach(message -> ofTheStream.noteVisit());

        assertThat(ofTheStream.place()).isSameAs(call("streaming", 1).place());
        assertThat(ofTheStream.place().name()).isEqualTo("streaming");
    }

    @Test
    void rowsAddUpAndMakeRoomForALateHeavyCaller() {
        for (int i = 0; i < 100_000; i++) {
            call("steady-" + i % 30, 100);
            call("once-" + i, 100);
        }
        passSeconds(600);
        for (int i = 0; i < 10_000; i++) {
            call(i % 100 == 0 ? "late" : "noise-" + i, i % 100 == 0 ? 2000 : 100);
        }

        List<Caller> rows = callers.snapshot();

        assertThat(rows).hasSize(CallerRegistry.MAX_SHOWN + 1);
        assertThat(rows.get(CallerRegistry.MAX_SHOWN).name()).isEqualTo("other");
        assertThat(row("late").calls()).isEqualTo(100);
        assertThat(row("late").cpuSeconds()).isEqualTo(0.2);
        assertThat(rows.stream().mapToLong(Caller::calls).sum()).isEqualTo(210_000);
        assertThat(rows.stream().mapToDouble(Caller::cpuSeconds).sum()).isCloseTo(21.19, within(1e-6));
    }

    @Test
    void rowHasTheLastMinutesCoresAndWaitsAndAllRefusals() {
        callers.configure(List.of(TestCallers.weighted("acme", 4), TestCallers.weighted("other", 0.5)));
        CallerAccount acme = call("acme", 90_000_000);
        acme.countRejected(false);
        passSeconds(100);
        for (int i = 0; i < 100; i++) {
            call("acme", 500_000).recordWait(2_000_000);
            call(null, 250_000);
            passSeconds(1);
        }

        assertThat(row("acme").cores()).isCloseTo(0.5, within(0.01));
        assertThat(row("acme").rejected()).isOne();
        assertThat(row("acme").waitMicros().p99()).isCloseTo(2000, within(50.0));
        assertThat(row("acme").weight()).isEqualTo(4);
        assertThat(row("other").cores()).isCloseTo(0.25, within(0.01));
        assertThat(row("other").weight()).isEqualTo(0.5);
    }

    @Test
    void weightGoesWithItsRule() {
        callers.configure(List.of(TestCallers.weighted("acme", 4)));

        callers.configure(List.of());

        assertThat(call("acme", 1).weight()).isOne();
    }

    @Test
    void callsWithNewNamesDoNotWaitForAReaderThatHasStalled() throws Exception {
        establish("steady");
        var stalled = new CountDownLatch(1);
        var goOn = new CountDownLatch(1);
        var reading = new FutureTask<>(callers::snapshot);
        Thread reader = new Thread(reading);
        whenTheClockIsRead = () -> {
            if (Thread.currentThread().equals(reader)) {
                stalled.countDown();
                Work.waitFor(goOn);
            }
        };
        reader.start();
        Work.waitFor(stalled);

        try {
            CompletableFuture.runAsync(() -> IntStream.range(0, 5000).forEach(i -> establish("caller-" + i)))
                    .get(20, TimeUnit.SECONDS);
            assertThat(reading).isNotDone();
        } finally {
            goOn.countDown();
        }

        assertThat(reading.get()).extracting(Caller::name).contains("steady");
    }
}
