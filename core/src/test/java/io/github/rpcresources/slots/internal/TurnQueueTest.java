package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.LOW;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers {@link Turn}. */
class TurnQueueTest {
    private TestPool test = TestPool.withLimit(1);

    /** The turns that hold a slot, in the order in which they got it. */
    private final List<Message> running = new ArrayList<>();

    private class Message extends Turn {
        final int stream;

        Message(Workload workload, Priority priority, int stream) {
            super(workload, priority, null);
            this.stream = stream;
        }

        @Override
        protected void onGranted() {
            running.add(this);
        }

        void end() {
            running.remove(this);
            finish(-1);
        }
    }

    @CanIgnoreReturnValue
    private Message send(Workload workload, Priority priority, int stream) {
        Message message = new Message(workload, priority, stream);
        if (test.pool.tryTurn(message)) {
            running.add(message);
        } else {
            message = new Message(workload, priority, stream);
            test.pool.awaitTurn(message);
        }
        return message;
    }

    @CanIgnoreReturnValue
    private Message send(Priority priority) {
        return send(test.workload, priority, 0);
    }

    @Test
    void messagesWaitOutsideTheQueuesCapacityAndAreNeverRefused() {
        test = new TestPool(PoolSettings.builder().limit(1).queueCapacity(1));
        TestTicket holder = test.arrive(NORMAL);
        List<Message> messages = Stream.generate(() -> send(LOW)).limit(50).toList();

        TestTicket waiter = test.arrive(NORMAL);
        holder.finish(-1);

        assertThat(waiter.started()).isTrue();
        waiter.finish(-1);
        for (Message message : messages) {
            assertThat(running).containsExactly(message);
            test.passMillis(200);
            message.end();
        }
        assertThat(test.pool.figures().rejected()).isZero();
        assertThat(test.pool.inUse() + test.pool.waiting()).isZero();
    }

    @Test
    void aTurnThatMayNotBeLentASlotWaitsForOneAndKeepsNoOtherFromALoan() {
        TestTicket holder = test.arrive(NORMAL);
        Message upload = new Message(test.workload, NORMAL, 0) {
            @Override
            protected boolean mayBeLentASlot() {
                return false;
            }
        };
        test.pool.awaitTurn(upload);
        Message message = send(NORMAL);

        test.passMillis(5000);
        assertThat(running).containsExactly(message);
        message.end();
        test.passMillis(5000);
        assertThat(running).isEmpty();

        holder.finish(-1);
        assertThat(running).containsExactly(upload);
    }

    @Test
    void aMessageGoesAheadOfLessImportantCallsAndAlternatesWithItsEquals() {
        TestTicket holder = test.arrive(NORMAL);
        TestTicket low = test.arrive(LOW);
        Message first = send(NORMAL);
        Message second = send(NORMAL);
        TestTicket equal = test.arrive(NORMAL);

        holder.finish(-1);
        assertThat(running).containsExactly(first);
        first.end();
        assertThat(equal.started()).isTrue();
        equal.finish(-1);
        assertThat(running).containsExactly(second);
        assertThat(low.started()).isFalse();
    }

    @Test
    void aMessageThatWaitsForItsMethodsLimitHoldsUpNobodyElse() {
        test = TestPool.withLimit(4);
        Workload limited = test.pool.workload("method", test.pool.methodLimit(1));
        Message first = send(limited, CRITICAL, 0);
        send(limited, CRITICAL, 1);

        Message other = send(LOW);

        assertThat(running).containsExactly(first, other);
        assertThat(test.arrive(LOW).started()).isTrue();
    }

    @Test
    void whileNoSlotComesFreeOneAtATimeIsLentAfterTheMaxWait() {
        test.arrive(NORMAL);
        Message first = send(LOW);
        Message second = send(LOW);

        test.passMillis(980);
        assertThat(running).isEmpty();
        test.passMillis(40);
        assertThat(running).containsExactly(first);
        first.end();
        test.passMillis(20);
        assertThat(running).containsExactly(second);
        second.end();

        Message third = send(LOW);
        assertThat(running).as("the stall goes on, so no second max wait").containsExactly(third);
    }

    @Test
    void aLentSlotThatIsStuckTooIsFollowedByAnother() {
        test.arrive(NORMAL);
        Message first = send(LOW);
        Message second = send(LOW);

        test.passMillis(2100);

        assertThat(running).containsExactly(first, second);
    }

    @Test
    void aStallLongAgoLendsNothingNow() {
        TestTicket holder = test.arrive(NORMAL);
        Message lent = send(LOW);
        test.passMillis(1100);
        lent.end();
        holder.finish(-1);
        test.passMillis(5000);

        test.arrive(NORMAL);
        send(LOW);

        assertThat(running).isEmpty();
    }

    @Test
    void aBriefWaitAMomentAgoDoesNotCountTowardsAStall() {
        TestTicket holder = test.arrive(NORMAL);
        Message earlier = send(LOW);
        holder.finish(-1);
        earlier.end();
        test.passMillis(950);

        test.arrive(NORMAL);
        Message message = send(LOW);

        test.passMillis(900);
        assertThat(running).isEmpty();
        test.passMillis(140);
        assertThat(running).containsExactly(message);
    }

    @Test
    void closingThePoolOrEndingEnforcementLetsEveryMessageRun() {
        test.arrive(NORMAL);
        send(LOW);
        send(LOW);
        test.pool.reconfigure(PoolSettings.builder().limit(1).enforce(false).build());
        test.passMillis(20);
        assertThat(running).hasSize(2);

        test.pool.reconfigure(PoolSettings.builder().limit(1).build());
        send(LOW);
        test.pools.close();
        assertThat(running).hasSize(3);
    }

    /** Each of 64 streams always has another message of 20 ms. Critical calls take 2 ms. */
    @ParameterizedTest
    @CsvSource({"2, 0, 10", "8, 1, 10", "1, 0, 1000"})
    void aFloodOfMessagesLeavesRoomForCriticalCallsAndNoStreamStarves(int limit, int methodLimit, int callsPerSecond) {
        test = TestPool.withLimit(limit);
        Workload streams = test.pool.workload("method", methodLimit == 0 ? null : test.pool.methodLimit(methodLimit));
        IntStream.range(0, 64).forEach(stream -> send(streams, LOW, stream));
        SplittableRandom random = new SplittableRandom(limit);
        Set<Integer> served = new HashSet<>();
        List<TestTicket> calls = new ArrayList<>();

        for (int millis = 0; millis < 20_000; millis++) {
            test.passMillis(1);
            if (random.nextInt(1000) < callsPerSecond) {
                calls.add(test.arrive(new TestTicket(test.workload, CRITICAL, 0, TimeUnit.MILLISECONDS.toNanos(100))));
            }
            calls.removeIf(call -> call.refusedFor() != null || endsAfter(call, 2));
            for (Message message : List.copyOf(running)) {
                if (hasRun(message, 20)) {
                    served.add(message.stream);
                    message.end();
                    send(streams, LOW, message.stream);
                }
            }
            assertThat(running.size()).isLessThanOrEqualTo(methodLimit == 0 ? limit : methodLimit);
        }

        assertThat(served).hasSize(64);
        assertThat(calls).as("calls still waiting or running").hasSizeLessThan(100);
        boolean callsAloneOverloadThePool = callsPerSecond * 2 > limit * 1000;
        assertThat(test.pool.figures().rejected() > 0).isEqualTo(callsAloneOverloadThePool);
    }

    private boolean hasRun(Ticket ticket, long millis) {
        return ticket.isGranted() && test.clocks.nanoTime() - ticket.grantedAtNanos() >= millis * 1_000_000;
    }

    private boolean endsAfter(TestTicket call, long millis) {
        boolean ends = hasRun(call, millis);
        if (ends) {
            call.finish(-1);
        }
        return ends;
    }
}
