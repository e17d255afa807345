package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.CallerRegistry;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.testing.TestCallers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Also covers {@link WaitLine}. */
class FairSharesTest {
    private final CallerRegistry callers = TestCallers.registry();
    private final PoolSettings.Builder options = PoolSettings.builder().limit(1).fairShare(true);
    private TestPool test = new TestPool(options);

    @BeforeEach
    void establishCallers() {
        callers.configure(Stream.of("a", "b", "c")
                .map(name -> TestCallers.weighted(name, 1))
                .toList());
    }

    @CanIgnoreReturnValue
    private TestTicket call(String caller, long bytes) {
        return test.arrive(new TestTicket(test.workload, callers.forCall(caller), bytes));
    }

    @CanIgnoreReturnValue
    private TestTicket call(String caller) {
        return call(caller, 0);
    }

    @CanIgnoreReturnValue
    private List<TestTicket> calls(String caller, int count) {
        return Stream.generate(() -> call(caller)).limit(count).toList();
    }

    /** Returns a call that holds the only slot, once its caller has been charged for an earlier one. */
    @CanIgnoreReturnValue
    private TestTicket holderThatHasUsedSome(String caller) {
        TestTicket uncharged = call(caller);
        TestTicket charged = call(caller);
        uncharged.finish(-1);
        TestTicket holder = call(caller);
        test.passMillis(10);
        charged.finish(-1);
        return holder;
    }

    @Test
    void lighterCallerOvertakesABacklog() {
        TestTicket holder = holderThatHasUsedSome("a");
        List<TestTicket> backlog = calls("a", 50);
        TestTicket light = call("b");

        holder.finish(-1);

        assertThat(light.started()).isTrue();
        assertThat(backlog).noneMatch(TestTicket::started);
    }

    @Test
    void usualCostIsChargedAtTheGrantSoThatOneCallerDoesNotTakeEveryFreedSlot() {
        test.learnRunTime(10);
        call("c");
        List<TestTicket> first = calls("a", 4);
        List<TestTicket> second = calls("b", 4);

        test.pool.reconfigure(options.limit(5).build());

        assertThat(first).filteredOn(TestTicket::started).hasSize(2);
        assertThat(second).filteredOn(TestTicket::started).hasSize(2);
    }

    @Test
    void fullQueueDropsTheNewestWaiterOfTheHeaviestCaller() {
        test = new TestPool(options.queueCapacity(4));
        holderThatHasUsedSome("a");
        TestTicket heavy = call("a");
        List<TestTicket> light = calls("b", 3);

        TestTicket arrival = call("c");

        assertThat(arrival.outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(heavy.refusedFor()).isEqualTo(RefusalReason.EVICTED);
        assertThat(light).allMatch(Ticket::isWaiting);
        assertThat(call("a").refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
    }

    @Test
    void burstThatFillsTheQueueBeforeAnybodyWasChargedGivesWayByItsLength() {
        test = new TestPool(options.queueCapacity(6));
        calls("a", 100);

        List<TestTicket> later = calls("b", 100);

        assertThat(later).filteredOn(Ticket::isWaiting).hasSize(3);
    }

    @Test
    void nobodyIsEvictedForARequestThatWouldStillNotFit() {
        test = new TestPool(options.queueBytes(100));
        holderThatHasUsedSome("a");
        TestTicket heavy = call("a", 30);
        call("b", 60);

        assertThat(call("c", 50).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(heavy.isWaiting()).isTrue();
        assertThat(call("c", 40).isWaiting()).isTrue();
        assertThat(heavy.refusedFor()).isEqualTo(RefusalReason.EVICTED);
    }

    @Test
    void earlySheddingSparesTheLightCaller() {
        Queue<TestTicket> open = new ArrayDeque<>();
        while (test.pool.figures().rejected(RefusalReason.OVERLOAD) == 0) {
            open.addAll(calls("a", 10));
            test.passMillis(5);
            open.stream().filter(Ticket::isGranted).findFirst().orElseThrow().finish(-1);
        }
        calls("a", 10);

        assertThat(test.pool.shedEarly(test.workload, NORMAL, callers.forCall("a")))
                .isTrue();
        assertThat(test.pool.shedEarly(test.workload, NORMAL, callers.forCall("b")))
                .isFalse();
    }

    @Test
    void dryRunHoldsNobodyBack() {
        test = new TestPool(options.enforce(false));

        assertThat(calls("a", 10)).allMatch(TestTicket::started);
        assertThat(call("b").started()).isTrue();
        assertThat(test.pool.snapshot().wouldWait()).isEqualTo(10);
    }

    @Test
    void lockFreeWayInComesBackOnceNobodyHasWaitedForAWhile() {
        holderThatHasUsedSome("a").finish(-1);
        assertThat(test.pool.controller().needsEveryArrival()).isTrue();

        test.passMillis(6000);
        call("a").finish(-1);

        assertThat(test.pool.controller().needsEveryArrival()).isFalse();
    }

    @Test
    void appsOwnPoolCannotHaveFairShares() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> test.pools.pool("db", pool -> pool.limit(2).fairShare(true)))
                .withMessageContaining("cannot have fairShare");
    }

    /** One message of a stream whose next is always ready. */
    private final class Message extends Turn {
        final String caller;
        final Queue<Ticket> running;

        Message(String caller, Queue<Ticket> running) {
            super(test.workload, NORMAL, callers.forCall(caller));
            this.caller = caller;
            this.running = running;
        }

        @Override
        protected void onGranted() {
            running.add(this);
        }
    }

    @Test
    void manyStreamsOfCostlyMessagesGetNoMoreThanFewOrThanCalls() {
        test = new TestPool(options.maxWait(Duration.ofHours(1)));
        Queue<Ticket> running = new ArrayDeque<>();
        Stream.concat(Stream.generate(() -> "a").limit(20), Stream.of("b", "b"))
                .forEach(caller -> test.pool.awaitTurn(new Message(caller, running)));
        Queue<TestTicket> unary = new ArrayDeque<>(calls("c", 2));
        Map<String, Integer> millisByCaller = new HashMap<>();

        for (int i = 0; i < 3000; i++) {
            Ticket holder = running.isEmpty() ? unary.remove() : running.remove();
            String caller = holder instanceof Message message ? message.caller : "c";
            int millis = caller.equals("a") ? 10 : 2;
            assertThat(holder.isGranted()).isTrue();
            test.passMillis(millis);
            millisByCaller.merge(caller, millis, Integer::sum);
            if (holder instanceof Message) {
                test.pool.awaitTurn(new Message(caller, running));
            } else {
                unary.add(call("c"));
            }
            holder.finish(-1);
        }

        assertThat(millisByCaller.get("b")).isCloseTo(millisByCaller.get("a"), within(100));
        assertThat(millisByCaller.get("c")).isCloseTo(millisByCaller.get("a"), within(100));
    }

    @Test
    void noSlotOrWaiterIsLostWhateverHappensToCallersAndSettings() {
        test = new TestPool(options.limit(3).queueCapacity(20).queueBytes(500));
        Workload narrow = test.pool.workload("method", test.pool.methodLimit(2));
        var random = new SplittableRandom(1);
        List<TestTicket> open = new ArrayList<>();

        for (int i = 0; i < 50_000; i++) {
            int choice = random.nextInt(1000);
            if (choice < 600) {
                var caller = callers.forCall("caller-" + random.nextInt(1 << random.nextInt(14)));
                open.add(test.arrive(
                        new TestTicket(random.nextBoolean() ? narrow : test.workload, caller, random.nextInt(50))));
            } else if (choice < 900 && !open.isEmpty()) {
                open.remove(random.nextInt(random.nextInt(open.size()) + 1)).finish(random.nextInt(-1, 1_000_000));
            } else if (choice == 999) {
                test.pool.reconfigure(options.fairShare(random.nextInt(3) > 0).build());
            } else {
                test.passMillis(random.nextInt(20));
            }
            open.removeIf(call -> call.refusedFor() != null);
            assertThat(test.pool.inUse())
                    .isEqualTo(open.stream().filter(Ticket::isGranted).count());
            assertThat(test.pool.waiting())
                    .isEqualTo(open.stream().filter(Ticket::isWaiting).count());
        }

        assertThat(test.pool.figures().rejected(RefusalReason.OVERLOAD)).isPositive();
        assertThat(test.pool.figures().rejected(RefusalReason.EVICTED)).isPositive();
        open.forEach(Ticket::abandon);
        assertThat(test.pool.inUse() + test.pool.waiting()).isZero();
    }
}
