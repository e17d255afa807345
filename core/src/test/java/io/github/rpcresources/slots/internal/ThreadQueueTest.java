package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.HIGH;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers {@link ThreadWait}. */
class ThreadQueueTest {
    private TestPool test = TestPool.withLimit(1000);
    private ThreadQueue queue = test.pool.threadQueue();
    private int foundDepth = 7;
    private long handlerNanos;

    private void use(PoolSettings.Builder options) {
        test = new TestPool(options);
        queue = test.pool.threadQueue();
        meetACriticalCall();
    }

    @BeforeEach
    void meetACriticalCall() {
        test.pool.notePriority(Priority.CRITICAL);
    }

    @CanIgnoreReturnValue
    private TestTicket arriveAfter(long millis, Priority priority) {
        var ticket = new TestTicket(test.workload, priority, 0, Ticket.NO_DEADLINE);
        ticket.cameAfter(new ThreadWait(foundDepth, MILLISECONDS.toNanos(millis), queue, handlerNanos));
        return test.arrive(ticket);
    }

    /** Returns the calls that are then on their way back to a thread. */
    @CanIgnoreReturnValue
    private List<TestTicket> fillABatch() {
        return List.of(arriveAfter(20, NORMAL), arriveAfter(20, NORMAL));
    }

    /** Has one call of a batch start, and another long after. The next batch is then full, with one call that it returns. */
    @CanIgnoreReturnValue
    private TestTicket proveAShortage() {
        List<TestTicket> batch = fillABatch();
        TestTicket next = arriveAfter(0, NORMAL);
        batch.get(0).resumed();
        test.passMillis(20);
        batch.get(1).resumed();
        return next;
    }

    @Test
    void aCallKeepsItsThreadAfterAShortWait() {
        assertThat(arriveAfter(19, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        assertThat(test.pool.snapshot().depth().max()).isEqualTo(7);
        assertThat(test.pool.snapshot().waitMicros().max()).isGreaterThan(18_000);
    }

    @Test
    void aCallThatLacksAThreadHoldsUpNoneThatHasOne() {
        fillABatch();
        TestTicket withoutThread = arriveAfter(0, NORMAL);
        Workload capped = test.pool.workload("capped", test.pool.methodLimit(1));
        TestTicket running = test.arrive(capped, NORMAL);
        TestTicket waiting = test.arrive(capped, NORMAL);

        running.finish(-1);

        assertThat(waiting.started()).isTrue();
        assertThat(withoutThread.started()).isFalse();
    }

    @Test
    void aCallThatHasWaitedTooLongToEndInTimeDoesNotKeepItsThreadFromOthers() {
        test.learnRunTime(100);
        var late = new TestTicket(test.workload, NORMAL, 0, MILLISECONDS.toNanos(50));
        late.cameAfter(new ThreadWait(foundDepth, MILLISECONDS.toNanos(200), queue));

        assertThat(test.arrive(late).refusedFor()).isEqualTo(RefusalReason.DEADLINE);
    }

    @Test
    void amongEqualsACallKeepsItsThreadUnlessItIsLate() {
        test = TestPool.withLimit(1000);
        queue = test.pool.threadQueue();

        assertThat(arriveAfter(999, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        assertThat(arriveAfter(1000, NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
    }

    @Test
    void whileThreadsAreShortCallsWaitByPriorityThoughSlotsAreFree() {
        List<TestTicket> batch = fillABatch();
        List<TestTicket> normal =
                IntStream.range(0, 5).mapToObj(i -> arriveAfter(0, NORMAL)).toList();
        TestTicket high = arriveAfter(0, HIGH);
        assertThat(batch).allMatch(TestTicket::started);
        assertThat(test.pool.waiting()).isEqualTo(6);
        assertThat(test.pool.isBackedUp()).isTrue();

        batch.get(0).resumed();
        assertThat(test.pool.waiting()).isEqualTo(6);
        batch.get(1).resumed();

        assertThat(high.started()).isTrue();
        assertThat(normal).map(TestTicket::started).containsExactly(true, true, true, false, false);
    }

    @Test
    void criticalCallsAndThoseOfOtherExecutorsPassTheWaiters() {
        fillABatch();
        arriveAfter(0, NORMAL);

        assertThat(arriveAfter(500, CRITICAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        assertThat(test.arrive(NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
    }

    @Test
    void aCheapCallKeepsItsThreadUnlessItHasWaitedLongInProportion() {
        test.workload.recordRun(16 * 200_000);

        assertThat(arriveAfter(90, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        assertThat(arriveAfter(110, NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
    }

    @Test
    void aCallKeepsItsThreadIfOtherWorkIsWhatItWaitedFor() {
        handlerNanos = MILLISECONDS.toNanos(2);

        foundDepth = 100;
        assertThat(arriveAfter(300, NORMAL).outcome).as("behind one thread").isEqualTo(Ticket.Outcome.QUEUED);
        test.arrive(NORMAL);
        test.arrive(NORMAL);
        assertThat(arriveAfter(300, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        foundDepth = 200;
        assertThat(arriveAfter(300, NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
    }

    @Test
    void aCallThatEndsOnItsWayToAThreadHoldsNobodyUp() {
        List<TestTicket> batch = fillABatch();
        TestTicket next = arriveAfter(0, NORMAL);

        batch.forEach(Ticket::abandon);

        assertThat(next.started()).isTrue();
    }

    @Test
    void aBatchThatTheExecutorHasDroppedIsGivenUpOnceALaterCallHasAThread() {
        fillABatch();
        TestTicket next = arriveAfter(0, NORMAL);
        test.passMillis(300);

        arriveAfter(300, NORMAL);
        assertThat(next.started()).isFalse();
        arriveAfter(0, NORMAL);
        assertThat(next.started()).isTrue();
    }

    @Test
    void withNoRoomToWaitALongWaitAloneRefusesNobody() {
        use(PoolSettings.builder().limit(1000).queueCapacity(0));

        assertThat(arriveAfter(500, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
    }

    @Test
    void aBurstThatOverflowsTheQueueKeepsItsThreads() {
        use(PoolSettings.builder().limit(1000).queueCapacity(1));
        fillABatch();

        assertThat(arriveAfter(50, NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(arriveAfter(50, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
    }

    @Test
    void inAProvenShortageAFullQueueRefuses() {
        use(PoolSettings.builder().limit(1000).queueCapacity(1));
        proveAShortage();

        assertThat(arriveAfter(50, NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(arriveAfter(50, NORMAL).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
    }

    @ParameterizedTest
    @CsvSource({"900, REFUSED", "1100, GRANTED"})
    void aProofOutlastsAShortLull(int lullMillis, Ticket.Outcome ofOverflow) {
        use(PoolSettings.builder().limit(1000).queueCapacity(1));
        proveAShortage().resumed();
        test.passMillis(lullMillis);

        fillABatch();

        assertThat(arriveAfter(50, NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(arriveAfter(50, NORMAL).outcome).isEqualTo(ofOverflow);
    }

    @Test
    void aFloodThatComesInBurstsIsShedThroughItsLulls() {
        use(PoolSettings.builder().adaptiveLimit());
        var executor = new FixedExecutor(2);
        int mostWaiting = 0;
        for (int now = 0; now < 3500; now++) {
            for (int call = 0; now % 100 == 0 && call < 30; call++) {
                executor.submit(NORMAL, 15 + call % 10);
            }
            executor.passAMillisecond();
            mostWaiting = now < 2500 ? 0 : Math.max(mostWaiting, test.pool.waiting());
        }

        assertThat(mostWaiting).isBetween(1, 30);
    }

    @Test
    void aDryRunAndAPoolWithNoLimitTakeNoThreadAway() {
        use(PoolSettings.builder().limit(1000).enforce(false));
        assertThat(arriveAfter(500, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        use(PoolSettings.builder());
        assertThat(arriveAfter(500, NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
    }

    @Test
    void untilAShortageIsProvenAnAdaptiveLimitHoldsCallsBackAndRefusesNone() {
        use(PoolSettings.builder().adaptiveLimit());
        test.workload.recordRun(MILLISECONDS.toNanos(20));
        handlerNanos = MILLISECONDS.toNanos(20);
        fillABatch();
        TestTicket next = arriveAfter(0, NORMAL);

        test.passMillis(500);
        assertThat(next.started()).isFalse();
        test.passMillis(501);
        assertThat(next.started()).isTrue();
    }

    @Test
    void anAdaptiveLimitRefusesForAProvenShortageAndNamesItWhileItLasts() {
        use(PoolSettings.builder().adaptiveLimit());
        TestTicket onItsWay = proveAShortage();
        TestTicket late = arriveAfter(0, NORMAL);

        test.passMillis(1001);

        assertThat(late.refusedFor()).isEqualTo(RefusalReason.MAX_WAIT);
        assertThat(test.pool.snapshot().limitReason()).contains("Threads are the bottleneck");
        onItsWay.resumed();
        assertThat(test.pool.snapshot().limitReason()).doesNotContain("Threads");
    }

    @ParameterizedTest
    @CsvSource({"1, 25", "8, 25", "8, 200", "16, 10", "64, 50"})
    void aFloodKeepsEveryThreadBusyAndCriticalCallsWaitForAFewRunsAtMost(int threads, int runMillis) {
        var random = new SplittableRandom(threads + runMillis);
        var executor = new FixedExecutor(threads);
        int millis = 3000;
        for (int now = 0; now < millis; now++) {
            for (double due = 3.0 * threads / runMillis; random.nextDouble() < due; due--) {
                executor.submit(NORMAL, runMillis / 2 + random.nextInt(runMillis + 1));
            }
            if (now % 100 == 0) {
                executor.submit(CRITICAL, 0);
            }
            executor.passAMillisecond();
        }

        assertThat(executor.busyMillis).isGreaterThan((long) (0.98 * threads * (millis - runMillis)));
        assertThat(executor.criticalWaitsMillis).hasSizeGreaterThan(25).allMatch(wait -> wait < 30 + 4L * runMillis);
    }

    /** So many threads behind one queue, on fake time. Asking for a slot takes none of it. */
    private final class FixedExecutor {
        final Queue<Runnable> tasks = new ArrayDeque<>();
        final List<Call> running = new ArrayList<>();
        final List<Long> criticalWaitsMillis = new ArrayList<>();
        final int threads;
        long nowMillis;
        long busyMillis;

        FixedExecutor(int threads) {
            this.threads = threads;
        }

        void submit(Priority priority, int runMillis) {
            long arrivedMillis = nowMillis;
            tasks.add(() -> {
                var call = new Call(priority, runMillis);
                call.cameAfter(new ThreadWait(0, MILLISECONDS.toNanos(nowMillis - arrivedMillis), queue));
                if (test.pool.arrive(call) == Ticket.Outcome.GRANTED) {
                    running.add(call);
                    if (priority == CRITICAL) {
                        criticalWaitsMillis.add(nowMillis - arrivedMillis);
                    }
                }
            });
        }

        void passAMillisecond() {
            while (running.size() < threads && !tasks.isEmpty()) {
                tasks.remove().run();
            }
            busyMillis += running.size();
            nowMillis++;
            test.timer.pass(Duration.ofMillis(1));
            for (Call call : List.copyOf(running)) {
                if (--call.leftMillis <= 0) {
                    running.remove(call);
                    call.finish(-1);
                }
            }
        }

        private final class Call extends Ticket {
            int leftMillis;

            Call(Priority priority, int runMillis) {
                super(
                        priority == CRITICAL ? test.pool.workload("method", null) : test.workload,
                        priority,
                        0,
                        NO_DEADLINE);
                this.leftMillis = runMillis;
            }

            @Override
            protected void onGranted() {
                tasks.add(() -> {
                    running.add(this);
                    resumed();
                });
            }

            @Override
            protected void onRefused(RefusalReason reason) {}
        }
    }
}
