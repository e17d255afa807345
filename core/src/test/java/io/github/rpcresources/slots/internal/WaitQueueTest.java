package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.BACKGROUND;
import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.HIGH;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.RefusalReason;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link Waiter} and {@link WaiterDispatcher}. */
class WaitQueueTest {

    @Test
    void servesByPriorityAndThenInOrderOfArrival() {
        TestPool test = TestPool.withLimit(1);
        TestTicket running = test.arrive(NORMAL);
        List<TestTicket> calls = Stream.of(BACKGROUND, NORMAL, LOW, CRITICAL, NORMAL, HIGH)
                .map(test::arrive)
                .toList();

        for (int index : new int[] {3, 5, 1, 4, 2, 0}) {
            running.finish(-1);
            running = calls.get(index);
            assertThat(running.started()).as("call %d", index).isTrue();
        }
    }

    @Test
    void leastImportantWaiterIsServedUnderAnEndlessSupplyOfCriticalOnes() {
        TestPool test = TestPool.withLimit(1);
        TestTicket running = test.arrive(CRITICAL);
        TestTicket background = test.arrive(BACKGROUND);

        while (!background.started()) {
            assertThat(background.refusedFor()).isNull();
            TestTicket next = test.arrive(CRITICAL);
            test.passMillis(5);
            running.finish(-1);
            running = next;
        }

        assertThat(Duration.ofNanos(background.waitNanos()).toMillis()).isBetween(250L, 270L);
    }

    @Test
    void overdueBacklogGetsOnlyOneGrantInFour() {
        TestPool test = TestPool.withLimit(1);
        TestTicket holder = test.arrive(NORMAL);
        List<TestTicket> backlog = test.arrive(20, LOW);
        test.passMillis(300);
        List<TestTicket> critical = test.arrive(6, CRITICAL);

        holder.finish(-1);
        while (!critical.stream().allMatch(TestTicket::started)) {
            Stream.concat(backlog.stream(), critical.stream())
                    .filter(Ticket::isGranted)
                    .findFirst()
                    .orElseThrow()
                    .finish(-1);
        }

        assertThat(backlog).filteredOn(TestTicket::started).containsExactly(backlog.get(0));
    }

    @Test
    void fullQueueDropsItsLeastImportantWaiterForAMoreImportantArrival() {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).queueCapacity(3));
        test.arrive(NORMAL);
        List<TestTicket> waiters = Stream.of(LOW, LOW, NORMAL).map(test::arrive).toList();

        assertThat(test.arrive(LOW).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(test.arrive(HIGH).outcome).isEqualTo(Ticket.Outcome.QUEUED);

        assertThat(waiters).map(TestTicket::refusedFor).containsExactly(null, RefusalReason.EVICTED, null);
        assertThat(test.pool.waiting()).isEqualTo(3);
    }

    @Test
    void bytesAreBoundedAndFreedByEvictingAsManyAsItTakes() {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).queueBytes(100));
        assertThat(test.arriveWithBytes(NORMAL, 1000).started()).isTrue();
        List<TestTicket> small = Stream.of(LOW, LOW, LOW)
                .map(low -> test.arriveWithBytes(low, 30))
                .toList();

        assertThat(test.arriveWithBytes(LOW, 11).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(test.arriveWithBytes(HIGH, 70).outcome).isEqualTo(Ticket.Outcome.QUEUED);

        assertThat(small)
                .map(TestTicket::refusedFor)
                .containsExactly(null, RefusalReason.EVICTED, RefusalReason.EVICTED);
    }

    @ParameterizedTest
    @ValueSource(longs = {60, 101, Long.MAX_VALUE})
    void nobodyIsEvictedForAnArrivalThatStillWouldNotFit(long bytes) {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).queueBytes(100));
        test.arrive(NORMAL);
        test.arriveWithBytes(CRITICAL, 50);
        test.arriveWithBytes(LOW, 30);

        assertThat(test.arriveWithBytes(HIGH, bytes).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(test.pool.waiting()).isEqualTo(2);
    }

    @Test
    void oneMethodLimitCannotFillTheQueueForEverybody() {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).queueCapacity(4));
        Workload greedy = test.pool.workload("method", test.pool.methodLimit(1));
        IntStream.range(0, 5).forEach(i -> test.arrive(greedy, NORMAL));

        assertThat(test.arrive(3, NORMAL))
                .map(TestTicket::refusedFor)
                .containsExactly(null, null, RefusalReason.QUEUE_FULL);
    }

    @Test
    void oneLimitedMethodCannotFillTheQueuesBytesForItsEquals() {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).queueBytes(100));
        Workload greedy = test.pool.workload("method", test.pool.methodLimit(1));
        test.arrive(greedy, NORMAL);
        List<TestTicket> large = Stream.generate(
                        () -> test.arrive(new TestTicket(greedy, NORMAL, 50, Ticket.NO_DEADLINE)))
                .limit(2)
                .toList();

        List<TestTicket> small =
                Stream.generate(() -> test.arriveWithBytes(NORMAL, 10)).limit(6).toList();

        assertThat(large).map(TestTicket::refusedFor).containsExactly(null, RefusalReason.EVICTED);
        assertThat(small)
                .map(TestTicket::refusedFor)
                .containsExactly(null, null, null, null, null, RefusalReason.QUEUE_FULL);
    }

    @Test
    void oneStuckCallDoesNotGetItsMethodRefusedForItsDeadlines() {
        SimulatedServer server = new SimulatedServer(PoolSettings.builder().limit(2), 2);
        var critical = server.method(CRITICAL).deadline(250).sleep(10_000);
        critical.burst(1);
        server.method(LOW).sleep(5).perSecond(1200);
        server.run(11.5);

        critical.sleep(5).perSecond(20);
        server.run(2);

        assertThat(critical.successShare()).isOne();
    }

    @Test
    void runTimeEstimateRecoversThoughEveryCallIsRefusedOnIt() {
        TestPool test = TestPool.withLimit(1);
        test.learnRunTime(500);
        test.arrive(NORMAL);

        List<TestTicket> calls =
                Stream.generate(() -> test.arriveWithDeadline(250)).limit(50).toList();

        assertThat(calls.get(0).refusedFor()).isEqualTo(RefusalReason.DEADLINE);
        assertThat(calls.get(49).outcome).isEqualTo(Ticket.Outcome.QUEUED);
    }

    @Test
    void waitEndsAtTheMaxWaitOrTheDeadlineWithOneTimerTask() {
        TestPool test = TestPool.withLimit(1);
        test.arrive(NORMAL);
        TestTicket patient = test.arrive(NORMAL);
        TestTicket hurried = test.arriveWithDeadline(7);
        assertThat(test.timer.pending()).isOne();

        test.passMillis(7);
        assertThat(hurried.refusedFor()).isEqualTo(RefusalReason.DEADLINE);
        test.passMillis(992);
        assertThat(patient.refusedFor()).isNull();
        test.passMillis(1);
        assertThat(patient.refusedFor()).isEqualTo(RefusalReason.MAX_WAIT);
        assertThat(test.timer.pending()).isZero();
    }

    @Test
    void expiredWaiterIsNotStartedEvenIfTheTimerIsLate() {
        TestPool test = TestPool.withLimit(1);
        TestTicket holder = test.arrive(NORMAL);
        TestTicket waiter = test.arriveWithDeadline(10);

        test.clocks.pass(Duration.ofMillis(11));
        holder.finish(-1);

        assertThat(waiter.refusedFor()).isEqualTo(RefusalReason.DEADLINE);
        assertThat(test.pool.inUse()).isZero();
    }

    @Test
    void waiterLeavesOnceItsDeadlineIsShorterThanItsMethodsRunTime() {
        TestPool test = TestPool.withLimit(1);
        test.learnRunTime(100);
        test.arrive(NORMAL);

        assertThat(test.arriveWithDeadline(90).outcome).isEqualTo(Ticket.Outcome.REFUSED);
        TestTicket waiter = test.arriveWithDeadline(150);
        test.passMillis(45);
        assertThat(waiter.refusedFor()).isNull();
        test.passMillis(10);
        assertThat(waiter.refusedFor()).isEqualTo(RefusalReason.DEADLINE);
    }

    @Test
    void freeSlotGoesToAnyCallWhoseDeadlineHasNotPassed() {
        TestPool test = TestPool.withLimit(1);
        test.learnRunTime(100);

        assertThat(test.arriveWithDeadline(-1).refusedFor()).isEqualTo(RefusalReason.DEADLINE);
        assertThat(test.arriveWithDeadline(10).started()).isTrue();
    }

    @Test
    void abandonedTicketTeachesNothingAboutRunTimes() {
        TestPool test = TestPool.withLimit(1);
        TestTicket call = test.arrive(NORMAL);
        test.passMillis(500);

        call.abandon();

        assertThat(test.workload.quickRunNanos()).isZero();
    }
}
