package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.RefusalReason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class QueueControllerTest {
    @Test
    void shutdownRefusesWaitersButStillGrantsFreeSlots() {
        TestPool test = TestPool.withLimit(1);
        TestTicket holder = test.arrive(NORMAL);
        TestTicket waiter = test.arrive(NORMAL);

        test.pools.close();

        assertThat(waiter.refusedFor()).isEqualTo(RefusalReason.SHUTDOWN);
        assertThat(test.arrive(CRITICAL).refusedFor()).isEqualTo(RefusalReason.SHUTDOWN);
        assertThat(test.timer.pending()).isZero();
        holder.finish(-1);
        assertThat(test.arrive(NORMAL).started()).isTrue();
    }

    @Test
    void nobodyIsLeftWaitingOnATimerThatHasStopped() {
        TestPool test = TestPool.withLimit(1);
        test.arrive(NORMAL);
        test.timer.shutdown();

        assertThat(test.arrive(NORMAL).refusedFor()).isEqualTo(RefusalReason.SHUTDOWN);
    }

    @Test
    void aWaiterThatAFullHeapKeptFromHearingOfItsGrantHearsLater() {
        TestPool one = TestPool.withLimit(1);
        TestTicket holder = one.arrive(NORMAL);
        AtomicInteger attempts = new AtomicInteger();
        one.pool.arrive(new Ticket(one.workload, NORMAL, 0, Ticket.NO_DEADLINE) {
            @Override
            protected void onGranted() {
                if (attempts.incrementAndGet() < 3) {
                    throw new OutOfMemoryError("planted");
                }
            }

            @Override
            protected void onRefused(RefusalReason reason) {}
        });

        holder.finish(-1);
        one.passMillis(500);

        assertThat(attempts).hasValue(3);
        assertThat(one.pool.inUse()).isOne();
    }

    @Test
    void aWaiterIsToldItsOutcomeOutsideTheLock() {
        TestPool test = TestPool.withLimit(1);
        TestTicket holder = test.arrive(NORMAL);
        List<Boolean> heldTheLock = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            test.pool.arrive(new Ticket(test.workload, NORMAL, 0, Ticket.NO_DEADLINE) {
                @Override
                protected void onGranted() {
                    heldTheLock.add(Thread.holdsLock(test.pool.controller()));
                }

                @Override
                protected void onRefused(RefusalReason reason) {
                    heldTheLock.add(Thread.holdsLock(test.pool.controller()));
                }
            });
        }

        holder.finish(-1);
        test.passMillis(1000);

        assertThat(heldTheLock).containsExactly(false, false);
    }
}
