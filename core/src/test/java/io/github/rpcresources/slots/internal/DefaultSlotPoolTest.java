package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.BACKGROUND;
import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rpcresources.metrics.Bucket;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link Ticket} and {@link PoolRegime}. */
class DefaultSlotPoolTest {

    @Test
    void recordsTheDepthThatEveryArrivalFinds() {
        TestPool test = new TestPool(PoolSettings.builder().limit(2).queueCapacity(2));

        List<TestTicket> calls = test.arrive(10, NORMAL);

        assertThat(calls.subList(4, 10)).allMatch(call -> call.refusedFor() == RefusalReason.QUEUE_FULL);
        test.passMillis(3);
        for (TestTicket call : calls.subList(0, 4)) {
            assertThat(call.started()).isTrue();
            call.finish(-1);
        }
        SlotPoolSnapshot figures = test.pool.snapshot();
        assertThat(figures.depthBuckets().subList(0, 5)).map(Bucket::count).containsExactly(1L, 2L, 3L, 4L, 10L);
        assertThat(figures.arrivals()).isEqualTo(10);
        assertThat(figures.waited()).isEqualTo(2);
        assertThat(figures.rejected()).isEqualTo(6);
        assertThat(figures.rejectedByReason())
                .containsEntry(RefusalReason.QUEUE_FULL, 6L)
                .containsEntry(RefusalReason.MAX_WAIT, 0L);
        assertThat(figures.waitMicros().count()).isEqualTo(10);
        assertThat(figures.waitMicros().max()).isCloseTo(3000, withinPercentage(2));
        assertThat(figures.inUse()).isZero();
        assertThat(figures.wouldWait()).isNull();
        assertThat(calls.get(2).waitNanos()).isEqualTo(3_000_000);
    }

    @Test
    void aTransportCanRefuseAWaiterButNotAHolder() {
        TestPool test = TestPool.withLimit(1);
        List<TestTicket> calls = test.arrive(3, NORMAL);

        calls.subList(0, 2).forEach(call -> test.pool.refuseWaiting(call, RefusalReason.EVICTED));

        assertThat(calls).map(TestTicket::refusedFor).containsExactly(null, RefusalReason.EVICTED, null);
        assertThat(test.pool.figures().rejected()).isEqualTo(1);
        calls.get(0).finish(-1);
        assertThat(calls.get(2).started()).isTrue();
    }

    @Test
    void withNoLimitItOnlyMeasures() {
        TestPool test = new TestPool(PoolSettings.builder());

        assertThat(test.arrive(5000, BACKGROUND)).allMatch(TestTicket::started);
        assertThat(test.arriveWithDeadline(-1).started()).isTrue();
        assertThat(test.pool.mayWait(test.workload)).isFalse();
        assertThat(test.pool.snapshot().depth().max()).isCloseTo(5000, withinPercentage(2));
        assertThat(test.timer.pending()).isZero();
    }

    @Test
    void slotComesBackOnceHoweverOftenTheTicketEnds() {
        TestPool test = TestPool.withLimit(1);
        TestTicket holder = test.arrive(NORMAL);
        List<TestTicket> waiters = test.arrive(2, NORMAL);

        holder.finish(-1);
        holder.finish(-1);
        holder.abandon();

        assertThat(waiters).map(TestTicket::started).containsExactly(true, false);
    }

    @Test
    void finishedWaiterLeavesTheQueueAndHearsNothing() {
        TestPool test = TestPool.withLimit(1);
        TestTicket holder = test.arrive(NORMAL);
        TestTicket waiter = test.arrive(NORMAL);

        waiter.abandon();
        assertThat(test.pool.waiting()).isZero();
        holder.finish(-1);
        test.passMillis(2000);

        assertThat(waiter.grants).hasValue(0);
        assertThat(waiter.refusals).hasValue(0);
        assertThat(test.pool.inUse()).isZero();
        assertThat(test.timer.pending()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void ticketFinishedBeforeItArrivesTakesNothing(int held) {
        TestPool test = TestPool.withLimit(1);
        test.arrive(held, NORMAL);
        TestTicket call = new TestTicket(test.workload, NORMAL, 0, Ticket.NO_DEADLINE);
        call.abandon();

        assertThat(test.arrive(call).started()).isFalse();
        assertThat(test.pool.inUse()).isEqualTo(held);
        assertThat(test.pool.waiting()).isZero();
    }

    @Test
    void callbackThatThrowsLosesItsSlotToTheNextWaiter() {
        TestPool test = TestPool.withLimit(1);
        TestTicket holder = test.arrive(NORMAL);
        test.pool.arrive(new Ticket(test.workload, NORMAL, 0, Ticket.NO_DEADLINE) {
            @Override
            protected void onGranted() {
                throw new RejectedExecutionException();
            }

            @Override
            protected void onRefused(RefusalReason reason) {}
        });
        TestTicket next = test.arrive(NORMAL);

        holder.finish(-1);

        assertThat(next.started()).isTrue();
        assertThat(test.pool.inUse()).isOne();
    }

    @Test
    void streamCallbacksCountAsInUseButNeverWait() {
        TestPool test = TestPool.withLimit(1);
        test.pool.occupy(test.workload);
        test.pool.occupy(test.workload);
        assertThat(test.pool.inUse()).isEqualTo(2);
        assertThat(test.pool.figures().arrivals()).isZero();
        TestTicket waiter = test.arrive(CRITICAL);

        test.pool.vacate(test.workload);
        assertThat(waiter.started()).isFalse();
        test.pool.vacate(test.workload);
        assertThat(waiter.started()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void methodLimitCapsItsMethodsTogetherAndHoldsUpNoOthers(boolean poolIsLimited) {
        TestPool test = new TestPool(poolIsLimited ? PoolSettings.builder().limit(5) : PoolSettings.builder());
        MethodLimit methodLimit = test.pool.methodLimit(1);
        Workload other = test.pool.workload("method", methodLimit);
        TestTicket holder = test.arrive(test.pool.workload("method", methodLimit), NORMAL);

        TestTicket capped = test.arrive(other, CRITICAL);

        assertThat(test.pool.mayWait(other)).isTrue();
        assertThat(capped.started()).isFalse();
        assertThat(test.arrive(BACKGROUND).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        holder.finish(-1);
        assertThat(capped.started()).isTrue();
    }

    @Test
    void methodLimitLiesInsideThePoolsLimit() {
        TestPool test = TestPool.withLimit(1);
        MethodLimit methodLimit = test.pool.methodLimit(5);
        TestTicket holder = test.arrive(NORMAL);

        TestTicket capped = test.arrive(test.pool.workload("method", methodLimit), NORMAL);
        TestTicket later = test.arrive(NORMAL);
        assertThat(methodLimit.inUse()).isZero();
        holder.finish(-1);

        assertThat(List.of(capped, later)).map(TestTicket::started).containsExactly(true, false);
    }

    @Test
    void withoutEnforcementItCountsWhatWouldHaveHappened() {
        TestPool test =
                new TestPool(PoolSettings.builder().limit(2).queueCapacity(2).enforce(false));

        assertThat(test.arrive(10, NORMAL)).allMatch(TestTicket::started);

        SlotPoolSnapshot figures = test.pool.snapshot();
        assertThat(test.pool.mayWait(test.workload)).isFalse();
        assertThat(figures.wouldWait()).isEqualTo(2);
        assertThat(figures.wouldReject()).isEqualTo(6);
        assertThat(figures.waited() + figures.rejected()).isZero();
    }

    @Test
    void withoutEnforcementMethodLimitsAndLongWaitsCountToo() {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).enforce(false));
        test.learnRunTime(300);
        test.arrive(6, NORMAL);
        assertThat(test.pool.snapshot().wouldWait()).isEqualTo(3);
        assertThat(test.pool.snapshot().wouldReject()).isEqualTo(2);

        TestPool capped = new TestPool(PoolSettings.builder().enforce(false));
        Workload workload = capped.pool.workload("method", capped.pool.methodLimit(1));
        capped.arrive(workload, NORMAL);
        assertThat(capped.arrive(workload, NORMAL).started()).isTrue();
        assertThat(capped.pool.snapshot().wouldWait()).isOne();
    }
}
