package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.limit.Limit;
import io.github.rpcresources.slots.internal.limit.MethodTimes;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What each of a {@link Limit}'s answers means for an arrival that finds the pool's one slot taken. */
class ArrivalPolicyTest {
    private final TestPool test = new TestPool(PoolSettings.builder().limit(1).queueCapacity(1));

    private boolean mayRefuse = true;
    private int reserve;
    private int criticalSlots;

    @BeforeEach
    void fillAPoolWhoseLimitAnswersAsTheTestSays() {
        Limit limit = new Limit() {
            @Override
            public int current() {
                return 1;
            }

            @Override
            public boolean mayRefuse() {
                return mayRefuse;
            }

            @Override
            public int reserveFor(MethodTimes method) {
                return reserve;
            }

            @Override
            public int criticalSlots() {
                return criticalSlots;
            }
        };
        test.pool.controller().reconfigure(old -> new PoolRegime(old.settings(), limit));
        test.learnRunTime(100);
        test.arrive(NORMAL);
    }

    @Test
    void itWaitsIfItHasTimeAndThereIsRoomAndIsOtherwiseRefused() {
        assertThat(test.arriveWithDeadline(50).refusedFor()).isEqualTo(RefusalReason.DEADLINE);
        assertThat(test.arrive(NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(test.arrive(NORMAL).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(test.pool.tryAcquire(NORMAL)).isEmpty();
    }

    @Test
    void aLimitThatMayNotRefuseLetsPastWhoeverCannotWaitUnharmed() {
        mayRefuse = false;

        assertThat(test.arriveWithDeadline(50).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        assertThat(test.pool.tryAcquire(NORMAL)).isPresent();
        TestTicket waiter = test.arrive(NORMAL);
        assertThat(waiter.outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(test.arrive(NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);

        test.passMillis(1000);
        assertThat(waiter.started()).isTrue();
    }

    @Test
    void aMethodLimitRefusesEvenWhileThePoolsMayNot() {
        mayRefuse = false;
        reserve = 10;
        Workload capped = test.pool.workload(test.pool.methodLimit(1));

        assertThat(Stream.generate(() -> test.arrive(capped, NORMAL).outcome).limit(3))
                .containsExactly(Ticket.Outcome.GRANTED, Ticket.Outcome.QUEUED, Ticket.Outcome.REFUSED);
    }

    @Test
    void aMethodWithAReserveGoesAheadOfTheQueueUntilThatIsUsed() {
        TestTicket waiter = test.arrive(NORMAL);
        reserve = 3;

        assertThat(test.arrive(3, NORMAL)).map(TestTicket::started).containsExactly(true, true, false);
        assertThat(waiter.started()).isFalse();
    }

    @Test
    void criticalCallsHaveTheirOwnSlotsWhateverOthersHold() {
        criticalSlots = 2;

        assertThat(test.arrive(NORMAL).started()).isFalse();
        assertThat(test.arrive(3, CRITICAL)).map(TestTicket::started).containsExactly(true, true, false);
    }
}
