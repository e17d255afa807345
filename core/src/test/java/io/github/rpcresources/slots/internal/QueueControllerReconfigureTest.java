package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotOptions;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueueControllerReconfigureTest {
    private final TestPool test = TestPool.withLimit(2);

    private void change(Consumer<SlotOptions> change) {
        change.accept(test.options);
        test.pool.reconfigure(test.options.build());
    }

    @Test
    void raisingTheLimitServesAsManyWaitersAsFit() {
        List<TestTicket> calls = test.arrive(5, NORMAL);

        change(slots -> slots.limit(4));

        assertThat(calls).map(TestTicket::started).containsExactly(true, true, true, true, false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"unlimited", "adaptive", "dry run"})
    void aModeWithRoomForAllServesEveryWaiterOnce(String mode) {
        test.arrive(2, NORMAL);
        List<TestTicket> waiters = test.arrive(3, NORMAL);

        change(
                switch (mode) {
                    case "unlimited" -> SlotOptions::unlimited;
                    case "adaptive" -> SlotOptions::adaptiveLimit;
                    default -> slots -> slots.enforce(false);
                });

        assertThat(waiters).allMatch(call -> call.grants.get() == 1);
        assertThat(test.pool.inUse()).isEqualTo(5);
        assertThat(test.pool.waiting()).isZero();
    }

    @Test
    void loweringTheLimitCutsNobodyOffAndHoldsAsCallsEnd() {
        List<TestTicket> calls = test.arrive(3, NORMAL);

        change(slots -> slots.limit(1).queueCapacity(0).maxWait(Duration.ofMillis(1)));
        test.passMillis(100);
        calls.get(0).finish(-1);

        assertThat(calls.get(2).started()).isFalse();
        assertThat(test.arrive(NORMAL).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
        calls.get(1).finish(-1);
        assertThat(calls.get(2).started()).isTrue();
    }

    @Test
    void anArrivalAtAShrunkenQueueEvictsOneWaiterAtMost() {
        test.arrive(10, LOW);
        change(slots -> slots.queueCapacity(2));

        assertThat(test.arrive(CRITICAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(test.pool.figures().rejected()).isEqualTo(1);
    }

    @Test
    void newWaitersGetTheNewMaxWait() {
        test.arrive(2, NORMAL);
        change(slots -> slots.maxWait(Duration.ofMillis(10)));
        TestTicket waiter = test.arrive(NORMAL);

        test.passMillis(11);

        assertThat(waiter.refusedFor()).isEqualTo(RefusalReason.MAX_WAIT);
    }

    @Test
    void aDryRunServesThoseWhoWaitUnderAMethodLimit() {
        MethodLimit limit = test.pool.methodLimit(1);
        Workload workload = test.pool.workload("method", limit);
        List<TestTicket> calls = List.of(test.arrive(workload, NORMAL), test.arrive(workload, NORMAL));

        change(slots -> slots.enforce(false));

        assertThat(calls).allMatch(TestTicket::started);
        calls.forEach(call -> call.finish(-1));
        assertThat(limit.inUse()).isZero();
    }

    @Test
    void aCallThatCannotWaitPassesALimitThatCameAfterItsStart() {
        test.arrive(2, NORMAL);
        TestTicket late = new TestTicket(test.workload, NORMAL, 0, Ticket.NO_DEADLINE);

        assertThat(test.pool.arriveWithoutWaiting(late)).isEqualTo(Ticket.Outcome.GRANTED);
        assertThat(test.pool.inUse()).isEqualTo(3);
        late.finish(-1);
        assertThat(test.pool.inUse()).isEqualTo(2);
    }

    @Test
    void whatWasLearntOfAMethodHoldsUnderAnotherLimit() {
        test.learnRunTime(10);

        assertThat(test.workload.under(test.pool.methodLimit(1)).quickRunNanos())
                .isPositive()
                .isEqualTo(test.workload.quickRunNanos());
    }

    @Test
    void theAppFindsItsPoolByTheLimitThatItGave() {
        DefaultSlotPool db = test.pools.pool("db", 10);

        db.reconfigure(PoolSettings.builder().limit(3).build());

        assertThat(test.pools.pool("db", 10).limit()).isEqualTo(3);
        assertThat(test.pools.pool("db", slots -> slots.limit(10))).isSameAs(db);
    }
}
