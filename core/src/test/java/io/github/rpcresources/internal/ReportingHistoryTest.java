package io.github.rpcresources.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.BatchingSettings;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.JobRegistry;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.call.internal.RouteRegistry;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.history.internal.DefaultHistory;
import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.StreamSettings;
import io.github.rpcresources.testing.AsyncSlots;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeLoad;
import io.github.rpcresources.testing.FakeTimer;
import io.github.rpcresources.testing.TestCallers;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.CallTime;
import io.github.rpcresources.time.internal.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The history of real pools and methods, on fake time: {@link DefaultHistory}, {@link TotalSources} and {@link CallPoints} together. */
class ReportingHistoryTest {
    private final FakeClocks clocks = new FakeClocks();
    private final SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
    private final Ledger ledger = new Ledger(true, clocks, windows);
    private final SlotPoolRegistry pools = new SlotPoolRegistry(
            PoolSettings.builder().limit(2).queueCapacity(0).build(),
            windows,
            clocks,
            new FakeTimer(clocks),
            Runnable::run,
            cause -> Wait.NONE);
    private final Settings settings = Settings.DEFAULTS;
    private final Batching batching =
            new Batching(BatchingSettings.of(settings), MethodMatch.rulesOf(settings), windows);
    private final MethodRegistry registry =
            new MethodRegistry(MethodMatch.rulesOf(settings), ledger, windows, pools.server(), batching::covers);
    private final List<OperationStats> methods = IntStream.range(0, 500)
            .mapToObj(i -> registry.plan("a.B/M" + i, "unary").stats())
            .toList();
    private final Reporting reporting = new Reporting(
            settings,
            new DefaultCalls(
                    ledger,
                    pools.server(),
                    registry,
                    new RouteRegistry(ledger, windows, pools.server()),
                    new JobRegistry(ledger, windows),
                    TestCallers.of(ledger),
                    new LoadMeter(false, ledger.clocks(), () -> 0),
                    Runnable::run),
            pools,
            new DefaultPriorityExecutor(
                    ExecutorSettings.of(settings),
                    ledger,
                    windows,
                    new FakeLoad(),
                    new FakeTimer(clocks),
                    Runnable::run),
            batching,
            new Backlogs(StreamSettings.of(Settings.DEFAULTS), System::nanoTime));
    private final History history = reporting.history();

    private History.Point fiveSecondsOn() {
        clocks.pass(Duration.ofSeconds(5));
        reporting.tick();
        return history.since(history.now().minusSeconds(1)).get(0);
    }

    private void makeEveryMethodBusy() {
        for (int i = 0; i < methods.size(); i++) {
            methods.get(i).account().charge(i * 100_000L, 0);
        }
    }

    @Test
    void aPointNamesTheLeadersOfItsOwnSecondsAndCountsAll() {
        makeEveryMethodBusy();
        History.Point busy = fiveSecondsOn();
        methods.get(3).account().charge(2_500_000_000L, 0);
        History.Point later = fiveSecondsOn();

        assertThat(busy.methods())
                .hasSize(20)
                .containsEntry("a.B/M499", 0.00998)
                .containsKey("a.B/M480");
        assertThat(busy.cores().get("methods")).isEqualTo(2.495);
        assertThat(later.methods()).isEqualTo(Map.of("a.B/M3", 0.5));
    }

    private void call(int method, long millis, Failure failure) {
        var call = new CallTime(clocks, clocks.nanoTime() - millis * 1_000_000);
        call.conclude(methods.get(method).time(), failure);
        call.postAll(methods.get(method).time(), millis * 250_000, 0);
    }

    @Test
    void aPointHasTheCallsOfItsOwnSecondsAndAMethodThatFailsLeadsHoweverQuickItIs() {
        IntStream.range(1, 500).forEach(i -> call(i, i, null));
        call(0, 1, new Failure("INTERNAL", Failure.Blame.SERVER));
        History.Point busy = fiveSecondsOn();
        call(7, 16, null);
        History.Point later = fiveSecondsOn();

        assertThat(busy.calls())
                .hasSize(20)
                .extracting("name", "failed")
                .contains(tuple("a.B/M0", 1L), tuple("a.B/M481", 0L));
        assertThat(later.calls()).singleElement().satisfies(calls -> {
            assertThat(calls)
                    .extracting("kind", "name", "closed", "meanMicros")
                    .containsExactly(OperationKind.METHOD, "a.B/M7", 1L, 16_000.0);
            assertThat(calls.p99Micros()).isCloseTo(16_000, within(400.0));
            assertThat(calls.time()).isEqualTo(Map.of(TimeKind.CPU, 0.25, TimeKind.OTHER, 0.75));
        });
    }

    @Test
    void aPoolsFiguresAreThoseOfThePointsOwnSeconds() {
        var held =
                Stream.generate(() -> AsyncSlots.ask(pools.server())).limit(5).toList();
        History.Point flooded = fiveSecondsOn();
        held.subList(0, 2).forEach(slot -> slot.join().close());
        pools.pool("later", 7);
        History.Point calm = fiveSecondsOn();

        assertThat(flooded.pools()).containsExactly(new History.Point.Pool("grpc", 2, 2, 5, 0, 0.0, 3));
        assertThat(calm.pools())
                .containsExactly(
                        new History.Point.Pool("grpc", 2, 0, 0, 0, null, 0),
                        new History.Point.Pool("later", 7, 0, 0, 0, null, 0));
    }

    @Test
    void pointsAreAtMostFiveSecondsApartAndCoverFifteenMinutes() {
        for (int tick = 0; tick < 20 * 60 * 25; tick++) {
            clocks.pass(Duration.ofMillis(41));
            reporting.tick();
        }

        List<History.Point> points = history.since(Instant.MIN);
        assertThat(points).allMatch(point -> point.seconds() <= 5);
        assertThat(points.stream().mapToDouble(History.Point::seconds).sum()).isBetween(900.0, 905.0);
    }
}
