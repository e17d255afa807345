package io.github.rpcresources.call.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.OwnerKind;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.testing.FakeClocks;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call that is bound late, and the {@link RouteRegistry}, {@link Plan} and {@link OperationStats} that it is bound to. */
class ActiveCallTest {
    private final TestCalls rig = new TestCalls(true);
    private final FakeClocks clocks = rig.clocks;
    private final Ledger ledger = rig.ledger;
    private final RouteRegistry routes = rig.calls.routes();
    private final Plan orders = routes.get("GET", "/orders");

    private ActiveCall begin() {
        return rig.calls.begin(routes.unmatched(), null);
    }

    private void work(ActiveCall call, long nanos) {
        int mark = call.enter();
        clocks.work(ofNanos(nanos));
        call.exit(mark);
    }

    @Test
    void whereverItIsBoundItsOperationGetsAllThatItUsed() {
        var random = new Random(23);
        long cpuNanos = 0;
        long estimatedNanos = 0;
        long refusals = 0;

        for (int calls = 1; calls <= 500; calls++) {
            ActiveCall call = begin();
            int steps = 1 + random.nextInt(8);
            int boundAt = random.nextInt(steps);
            int finishedAt = boundAt + random.nextInt(steps - boundAt);
            for (int step = 0; step < steps; step++) {
                long nanos = random.nextInt(30_000);
                switch (random.nextInt(3)) {
                    case 0 -> {
                        call.charge(nanos, 1);
                        cpuNanos += nanos;
                    }
                    case 1 -> {
                        call.chargeEstimate(nanos);
                        estimatedNanos += nanos;
                    }
                    default -> {
                        call.countRefusal(RefusalReason.QUEUE_FULL, null);
                        refusals++;
                    }
                }
                if (step == boundAt) {
                    call.bind(orders);
                }
                if (step == finishedAt) {
                    call.finish();
                }
            }

            OperationStats row = orders.stats();
            assertThat(row.account().cpuNanos())
                    .isEqualTo(cpuNanos + estimatedNanos)
                    .isEqualTo(ledger.nanosByKind().get(OwnerKind.ROUTES));
            assertThat(row.account().estimatedCpuNanos()).isEqualTo(estimatedNanos);
            assertThat(List.of(row.calls(), row.inFlight(), row.rejected(), routes.undecided()))
                    .containsExactly((long) calls, 0L, refusals, 0L);
        }
        assertThat(routes.snapshot()).extracting(RouteSnapshot::name).containsExactly("GET /orders");
    }

    @Test
    void onlyTheFirstOperationCounts() {
        ActiveCall call = begin();

        call.bind(orders);
        call.bind(routes.get("GET", "/error"));
        call.finish();
        call.finish();

        assertThat(routes.snapshot()).singleElement().returns("GET /orders", RouteSnapshot::name);
        assertThat(orders.stats().calls()).isOne();
        assertThat(orders.stats().inFlight()).isZero();
    }

    @Test
    void oneThatIsNeverBoundCountsInItsFallbackAndUntilThenNowhere() {
        ActiveCall call = begin();
        work(call, 50_000);
        assertThat(routes.snapshot()).isEmpty();
        assertThat(routes.undecided()).isOne();

        call.finish();

        assertThat(routes.unmatched().stats().account().cpuNanos()).isEqualTo(50_000);
        assertThat(routes.undecided()).isZero();
    }

    @Test
    void aFinderIsAskedWhileBillingButMayThenAddNoRow() {
        List<Boolean> asked = new ArrayList<>();
        List<Operation> chosen = new ArrayList<>();
        ActiveCall call = rig.calls.begin(routes.unmatched(), mayAddRow -> {
            asked.add(mayAddRow);
            return chosen.isEmpty() ? null : chosen.get(0);
        });
        work(call, 20_000);
        chosen.add(orders);

        work(call, 30_000);

        assertThat(asked).containsOnly(false);
        assertThat(orders.stats().inFlight()).isOne();
        assertThat(orders.stats().account().cpuNanos()).isEqualTo(50_000);
    }

    @Test
    void itsFiguresWaitForTheLastThreadToExit() {
        ActiveCall call = begin();
        call.bind(orders);
        int mark = call.enter();

        call.finish();
        clocks.work(ofMillis(3));
        assertThat(call.hasEnded()).isTrue();
        assertThat(orders.stats().inFlight()).isOne();
        call.exit(mark);

        assertThat(orders.stats().inFlight()).isZero();
        assertThat(orders.stats().account().cpuNanosPerCall().lastMinuteMicros().max())
                .isBetween(2900.0, 3100.0);
    }

    @Test
    void oneThatTakesNoSlotAndIsCancelledBeforeItStartsIsAllWaste() {
        Plan health = rig.calls.method("grpc.health.v1.Health/Check", "unary");
        ActiveCall call = rig.calls.beginRpc("a.B/C");
        call.life().decide(Ending.CLIENT);
        call.life().close();

        call.serve(health, SlotUse.WHOLE_CALL, null, reason -> {});
        work(call, 70_000);
        call.finish();

        assertThat(health.stats().account().abandonedNanos()).isEqualTo(70_000);
    }

    @Test
    void aRequestsTaskIsInItsRouteAndInTheLedgersTasks() {
        ActiveCall call = begin();
        Account task = call.forTask();

        task.charge(70_000, 0);
        call.bind(orders);
        call.finish();

        assertThat(ActiveCall.behind(task)).isSameAs(call);
        assertThat(orders.stats().account().cpuNanos()).isEqualTo(70_000);
        assertThat(ledger.tasks().cpuNanos()).isEqualTo(70_000);
        assertThat(ledger.nanosByKind().get(OwnerKind.ROUTES)).isZero();
    }

    @Test
    void workThatARequestsTaskHandsOnThroughItsHandleCountsAsTheTasks() {
        ActiveCall call = begin();
        int mark = ledger.accountStack().enter(call.forTask());
        CallHandle handle = BoundCall.current(ledger).orElseThrow();
        ledger.accountStack().exit(mark);

        handle.runnable(() -> clocks.work(ofNanos(70_000))).run();

        assertThat(ledger.tasks().cpuNanos()).isEqualTo(70_000);
        assertThat(ledger.nanosByKind().get(OwnerKind.ROUTES)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"LOW,,LOW", "LOW,' Critical ',CRITICAL", "LOW,urgent,LOW", ",urgent,", ",high,HIGH"})
    void aRequestedPriorityWinsIfItIsOne(Priority configured, String requested, Priority given) {
        ActiveCall call = begin();

        call.setPriority(configured, requested);

        assertThat(call.givenPriority()).isEqualTo(given);
    }

    @Test
    void routesPastTheCapShareARow() {
        IntStream.range(0, RouteRegistry.MAX_ROUTES).forEach(i -> routes.get("GET", "/page" + i));

        assertThat(routes.get("GET", "/late").name()).isEqualTo("other");
        assertThat(routes.find("GET", "/orders")).isSameAs(orders);
        assertThat(routes.find("GET", "/never")).isNull();
    }
}
