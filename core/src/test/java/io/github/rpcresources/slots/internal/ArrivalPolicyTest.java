package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.RefusalReason;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What becomes of an arrival that finds no slot free. Also covers {@link Caps} and {@link Waiter}. */
class ArrivalPolicyTest {
    /** The slots with which a method begins under an adaptive limit. */
    private static final int FIRST_SLOTS = 8;

    private final TestPool adaptive =
            new TestPool(PoolSettings.builder().adaptiveLimit().queueCapacity(1));

    @Test
    void underAFixedLimitItWaitsIfItHasTimeAndThereIsRoomAndIsOtherwiseRefused() {
        TestPool test = new TestPool(PoolSettings.builder().limit(1).queueCapacity(1));
        test.learnRunTime(100);
        test.arrive(NORMAL);

        assertThat(test.arriveWithDeadline(50).refusedFor()).isEqualTo(RefusalReason.DEADLINE);
        assertThat(test.arrive(NORMAL).outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(test.arrive(NORMAL).refusedFor()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(test.pool.tryAcquire(NORMAL)).isEmpty();
    }

    @Test
    void withNoBottleneckKnownWhoeverCannotWaitAnyLongerStarts() {
        adaptive.arrive(FIRST_SLOTS, NORMAL);

        TestTicket waiter = adaptive.arrive(NORMAL);
        assertThat(waiter.outcome).isEqualTo(Ticket.Outcome.QUEUED);
        assertThat(adaptive.arrive(NORMAL).outcome).isEqualTo(Ticket.Outcome.GRANTED);
        assertThat(adaptive.pool.tryAcquire(NORMAL)).isPresent();

        adaptive.passMillis(100);
        assertThat(waiter.started()).isTrue();
    }

    @Test
    void aMethodLimitRefusesEvenWhileNoBottleneckIsKnown() {
        Workload capped = adaptive.pool.workload("capped", adaptive.pool.methodLimit(1));

        assertThat(Stream.generate(() -> adaptive.arrive(capped, NORMAL).outcome)
                        .limit(3))
                .containsExactly(Ticket.Outcome.GRANTED, Ticket.Outcome.QUEUED, Ticket.Outcome.REFUSED);
    }

    @Test
    void aFullMethodHoldsUpNoOther() {
        assertThat(adaptive.arrive(FIRST_SLOTS + 1, NORMAL)).last().matches(waiter -> !waiter.started());

        assertThat(adaptive.arrive(adaptive.pool.workload("other", null), NORMAL)
                        .started())
                .isTrue();
    }

    @Test
    void criticalCallsHaveTheirOwnSlotsWhateverOthersHold() {
        adaptive.arrive(FIRST_SLOTS + 1, NORMAL);

        assertThat(adaptive.arrive(FIRST_SLOTS, CRITICAL)).allMatch(TestTicket::started);
    }
}
