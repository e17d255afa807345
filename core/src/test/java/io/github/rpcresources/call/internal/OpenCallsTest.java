package io.github.rpcresources.call.internal;

import static io.github.rpcresources.time.TimeKind.EXECUTOR;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Also covers {@link NewCalls}, {@link CallWatch}, {@link CallSampler} and {@link RunningCalls}, on fake time. */
class OpenCallsTest {
    private final TestCalls rig = new TestCalls(true);
    private final Plan plan = rig.calls.method("a.B/C", "unary");

    private ActiveCall open(Plan of) {
        ActiveCall call = rig.calls.beginRpc(of.name());
        call.serve(of, SlotUse.WHOLE_CALL, null, reason -> {});
        return call;
    }

    private CallLife closedCall() {
        ActiveCall call = open(plan);
        call.life().close();
        call.watch().expectFinish();
        return call.life();
    }

    private void sweep() {
        rig.clocks.pass(ofSeconds(1));
        rig.calls.tick();
    }

    @Test
    void howeverManyCloseEachHasAWholeSecondForItsLastCallbackAndIsFinishedInTheNext() {
        var random = new Random(24);
        List<CallLife> fromTheSecondBefore = List.of();

        for (int second = 0; second < 30; second++) {
            List<CallLife> withNoLastCallback = new ArrayList<>();
            for (int i = random.nextInt(1500); i >= 0; i--) {
                CallLife call = closedCall();
                if (random.nextBoolean()) {
                    call.finish();
                } else {
                    withNoLastCallback.add(call);
                }
            }
            sweep();

            assertThat(fromTheSecondBefore).allMatch(CallLife::isFinished);
            assertThat(plan.stats().inFlight()).isEqualTo(withNoLastCallback.size());
            fromTheSecondBefore = withNoLastCallback;
        }
    }

    @Test
    void threadsThatShareARingLoseNoCall() {
        IntStream.range(0, 20_000).parallel().forEach(i -> closedCall());

        sweep();
        sweep();

        assertThat(plan.stats().calls()).isEqualTo(20_000);
        assertThat(plan.stats().inFlight()).isZero();
        assertThat(rig.calls.open().all()).isEmpty();
    }

    @Test
    void whileNobodySweepsFinishedCallsAreLetGoAndNoOpenOneIs() {
        var random = new Random(7);
        var newCalls = new NewCalls();
        List<ActiveCall> open = new ArrayList<>();

        for (int i = 0; i < 50_000; i++) {
            ActiveCall call = open(plan);
            newCalls.add(call);
            open.add(call);
            if (open.size() > 2000) {
                open.remove(random.nextInt(open.size())).finish();
            }
            assertThat(newCalls.pushedOutCount()).isLessThan(3 * 2000);
        }

        List<ActiveCall> shown = new ArrayList<>();
        newCalls.drain(shown::add);
        assertThat(shown).containsExactlyInAnyOrderElementsOf(open);
        assertThat(newCalls.pushedOutCount()).isZero();
    }

    @Test
    void callsThatNeverGetAThreadHaveTheirWaitInTheirMethodAndAreThenLetGo() {
        ActiveCall call = rig.calls.beginRpc("a.B/C");
        call.watch().arrival().needsThread();
        sweep();

        assertThat(rig.calls.running().snapshot())
                .extracting("method", "state")
                .containsExactly(tuple("a.B/C", EXECUTOR));
        assertThat(call.cancel()).isEqualTo(Cancellation.NOT_STARTED);

        call.watch().arrival().closed();
        call.time().stop();
        call.life().close();
        sweep();

        assertThat(plan.stats().time().totals().split().byKind()).isEqualTo(Map.of(EXECUTOR, 1.0));
        assertThat(rig.calls.open().all()).isEmpty();
    }

    @Test
    void aCallThatStartsAfterItWasTakenForLostIsWatchedAgainAndIsNoFailure() {
        ActiveCall call = rig.calls.beginRpc("a.B/C");
        call.watch().arrival().needsThread();
        IntStream.range(0, 6).forEach(i -> sweep());
        assertThat(rig.calls.open().all()).isEmpty();
        assertThat(plan.stats().time().failedByStatus()).containsOnlyKeys("REJECTED_BY_EXECUTOR");

        call.watch().arrival().hasThread();
        call.serve(plan, SlotUse.WHOLE_CALL, null, reason -> {});

        assertThat(rig.calls.open().all()).containsExactly(call);
        call.conclude(null);
        assertThat(plan.stats().time().failedByStatus()).isEmpty();
        assertThat(plan.stats().time().totals().closed()).isOne();
    }

    @Test
    void aMethodThatTheServerDoesNotHaveGetsNoRow() {
        rig.calls.beginRpc("made.Up/ByAClient").watch().arrival().needsThread();
        sweep();

        assertThat(rig.calls.operations()).containsExactly(plan.stats());
        assertThat(rig.calls.running().snapshot()).extracting("method").containsExactly("other");
    }

    @Test
    void tenThousandOlderStreamsHideNeitherTheSamplesNorTheListingOfAnotherMethodsCall() {
        Plan watch = rig.calls.method("a.B/Watch", "server-streaming");
        IntStream.range(0, 10_000).forEach(i -> open(watch));
        sweep();
        ActiveCall stuck = open(plan);
        sweep();

        List<OpenCalls.Pick> picks = rig.calls.open().pick(32, 8, any -> true).stream()
                .flatMap(List::stream)
                .toList();

        assertThat(picks).hasSize(9).contains(new OpenCalls.Pick(stuck, 1));
        assertThat(picks.stream().mapToDouble(OpenCalls.Pick::weight).sum()).isEqualTo(10_001);
        assertThat(rig.calls.running().snapshot())
                .hasSize(20)
                .last()
                .extracting("method")
                .isEqualTo("a.B/C");
    }

    @Test
    void amongVeryManyOldCallsEachStillHasAllItsTimePostedWithinTenSeconds() {
        IntStream.range(0, 20_000).forEach(i -> open(plan));

        IntStream.range(0, 40).forEach(i -> sweep());

        assertThat(plan.stats().time().totals().callNanos() / 20_000)
                .isBetween(ofSeconds(31).toNanos(), ofSeconds(40).toNanos());
    }

    @Test
    void aRequestsTimeInItsFiltersGoesToTheRouteThatItTurnsOutToHave() {
        RouteRegistry routes = rig.calls.routes();
        ActiveCall request = rig.calls.begin(routes.unmatched(), null);
        sweep();
        sweep();
        request.bind(routes.get("GET", "/orders"));
        request.conclude(null);
        request.finish();

        assertThat(routes.snapshot()).singleElement().satisfies(route -> {
            assertThat(route.name()).isEqualTo("GET /orders");
            assertThat(route.durationMicros().mean()).isEqualTo(2e6);
        });
        assertThat(routes.get("GET", "/orders").stats().time().totals().samples())
                .isEqualTo(2);
    }
}
