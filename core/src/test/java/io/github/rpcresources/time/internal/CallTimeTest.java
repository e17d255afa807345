package io.github.rpcresources.time.internal;

import static io.github.rpcresources.time.TimeKind.OUTGOING;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.testing.FakeClocks;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Also covers {@link DeclaredWaits}, {@link OperationTime} and {@link Counts}. */
class CallTimeTest {
    private static final long MILLIS = 1_000_000;
    private static final Cause FIRST = Cause.of(OUTGOING, "a.B/First");
    private static final Cause SECOND = Cause.of(OUTGOING, "a.B/Second");
    private static final Failure INTERNAL = new Failure("INTERNAL", Failure.Blame.SERVER);

    private final FakeClocks clocks = new FakeClocks();
    private final SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
    private final OperationTime method = new OperationTime(windows, () -> 0);

    private CallTime begin() {
        return new CallTime(clocks, clocks.nanoTime());
    }

    @Test
    void outgoingCallsAtOnceCountOnceAndTheOneThatHoldsTheCallUpGetsTheRest() {
        CallTime call = begin();
        Wait first = call.begin(FIRST);
        Wait second = call.begin(SECOND);
        clocks.pass(ofMillis(10));
        first.end();
        clocks.pass(ofMillis(590));
        second.end();
        second.end();
        clocks.pass(ofMillis(5));
        call.postAll(method, 0, 0);

        assertThat(method.totals().waitNanos()).isEqualTo(Map.of(FIRST, 10 * MILLIS, SECOND, 590 * MILLIS));
        assertThat(call.waitNanos(0)).isEqualTo(Map.of(OUTGOING, 600 * MILLIS));
    }

    @Test
    void nothingAfterTheCloseIsTheCallsTime() {
        clocks.pause(ofMillis(70));
        CallTime call = begin();
        Wait outlives = call.begin(FIRST);
        clocks.pause(ofMillis(30));
        clocks.pass(ofMillis(70));
        call.conclude(method, INTERNAL);
        call.limitCpuTo(2 * MILLIS);
        clocks.pause(ofSeconds(1));
        outlives.end();
        call.conclude(method, null);
        call.postAll(method, 900 * MILLIS, 0);

        TimeTotals totals = method.totals();
        assertThat(totals.measured()).isEqualTo(new Measured(100 * MILLIS, 30 * MILLIS, 2 * MILLIS, 0));
        assertThat(totals.waitNanos()).isEqualTo(Map.of(FIRST, 100 * MILLIS));
        assertThat(totals.failures()).isEqualTo(Map.of(INTERNAL, 1L));
        assertThat(method.durationNanos().lastMinute().count()).isOne();
    }

    @Test
    void aRefusalTakesTimeButIsNeitherADurationNorAFailure() {
        CallTime call = begin();
        clocks.pass(ofMillis(50));
        call.concludeAsRefused();
        call.conclude(method, INTERNAL);
        call.postAll(method, 0, 0);

        assertThat(List.of(
                        method.totals().closed(),
                        method.totals().failed(),
                        method.totals().callNanos()))
                .containsExactly(0L, 0L, 50 * MILLIS);
    }

    @Test
    void aCallOfAnHourHasOnlyItsLastMinuteInTheLastMinute() {
        CallTime call = begin();
        for (int second = 0; second < 3600; second++) {
            clocks.pass(ofSeconds(1));
            call.postSoFar(method, 0, 0);
            windows.tick();
        }
        call.postAll(method, 0, 0);

        assertThat(method.lastMinute().callNanos()).isBetween(50_000 * MILLIS, 60_000 * MILLIS);
    }

    @Test
    void howeverOftenACallIsPostedItsTotalsAreThoseOfOnePost() {
        var random = new SplittableRandom(26);
        var postedOnce = new OperationTime(windows, () -> 0);
        for (int i = 0; i < 300; i++) {
            List<CallTime> twins = List.of(begin(), begin());
            Deque<List<Wait>> open = new ArrayDeque<>();
            long cpu = 0;
            for (int step = random.nextInt(30); step > 0; step--) {
                Cause cause = random.nextBoolean() ? FIRST : SECOND;
                switch (random.nextInt(6)) {
                    case 0 ->
                        open.add(twins.stream().map(call -> call.begin(cause)).toList());
                    case 1 ->
                        requireNonNullElse(random.nextBoolean() ? open.pollFirst() : open.pollLast(), List.<Wait>of())
                                .forEach(Wait::end);
                    case 2 -> clocks.pause(ofMillis(random.nextInt(20)));
                    case 3 -> cpu += random.nextInt(30) * MILLIS;
                    case 4 -> twins.get(0).postSoFar(method, cpu, 0);
                    default -> clocks.pass(ofMillis(random.nextInt(50)));
                }
            }
            twins.get(0).postAll(method, cpu, 0);
            twins.get(0).postSoFar(method, cpu, 0);
            twins.get(1).postAll(postedOnce, cpu, 0);

            assertThat(method.totals()).isEqualTo(postedOnce.totals());
        }
    }

    @Test
    void namesAreBoundedAndNoTimeIsLostPastTheBound() {
        for (int i = 0; i < 1000; i++) {
            CallTime call = begin();
            var unused = call.begin(Cause.of(OUTGOING, "made.Up/" + i));
            clocks.pass(ofMillis(1));
            call.conclude(method, new Failure("status " + i, Failure.Blame.SERVER));
            call.postAll(method, 0, 0);
        }

        assertThat(method.totals().waitNanos()).hasSize(65);
        assertThat(method.totals().split().byKind()).containsOnlyKeys(OUTGOING);
        assertThat(method.failedByStatus()).hasSize(65).containsEntry("other", 936L);
    }
}
