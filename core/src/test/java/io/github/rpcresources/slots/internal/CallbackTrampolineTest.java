package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Also covers {@link TicketChain}. */
class CallbackTrampolineTest {
    private static final int WAITERS = 1000;

    private final TestPool test = TestPool.withLimit(1);
    private final List<Integer> told = new ArrayList<>();
    private int depth;
    private int deepest;

    private Ticket givingItsSlotBackAtOnce(int number) {
        return new Ticket(test.workload, Priority.NORMAL, 0, Ticket.NO_DEADLINE) {
            @Override
            protected void onGranted() {
                told.add(number);
                deepest = Math.max(deepest, ++depth);
                finish(-1);
                depth--;
            }

            @Override
            protected void onRefused(RefusalReason reason) {}
        };
    }

    @Test
    void callbacksThatEachCauseTheNextAllRunInOrderOnAShallowStack() {
        TestTicket holder = test.arrive(Priority.NORMAL);
        for (int number = 0; number < WAITERS; number++) {
            test.pool.arrive(givingItsSlotBackAtOnce(number));
        }

        holder.finish(-1);

        assertThat(told).isEqualTo(IntStream.range(0, WAITERS).boxed().toList());
        assertThat(deepest).isLessThan(10);
        assertThat(test.pool.occupancy().depth()).isZero();
    }
}
